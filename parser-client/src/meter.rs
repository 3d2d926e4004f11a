//! The tokens that one question has taken so far.

use replyform_core::Usage;

#[derive(Debug, Default)]
pub(crate) struct Meter {
    /// Of the requests that have ended.
    settled: Usage,
    /// Of the failed tries of the request under way.
    failed: Option<Usage>,
    /// Of its present try.
    current: Option<Usage>,
}

impl Meter {
    /// Takes the running total of the present try.
    pub(crate) fn count(&mut self, usage: Option<Usage>) {
        self.current = usage.or(self.current);
    }

    pub(crate) fn fail_try(&mut self) {
        (self.failed, self.current) = (self.of_request(), None);
    }

    /// Ends the request, and gives the tokens that no reply accounts for.
    pub(crate) fn settle(&mut self, has_reply: bool) -> Usage {
        let lost = if has_reply { self.failed } else { self.of_request() };
        *self = Self { settled: self.total(), ..Self::default() };
        lost.unwrap_or_default()
    }

    pub(crate) fn of_request(&self) -> Option<Usage> {
        self.failed.into_iter().chain(self.current).reduce(std::ops::Add::add)
    }

    pub(crate) fn total(&self) -> Usage {
        self.settled + self.of_request().unwrap_or_default()
    }
}
