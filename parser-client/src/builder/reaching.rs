//! The settings for reaching a server: its address, the key, and limits on time and requests.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use super::ClientBuilder;
use crate::http::{Key, Secret};

impl ClientBuilder {
    /// Another server that speaks the provider's API, given up to the version, as in
    /// `http://127.0.0.1:8080/v1`. It gets no key unless you call [`api_key`](Self::api_key) or
    /// [`api_key_env`](Self::api_key_env).
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.access.base_url = Some(Secret(url.into()));
        self
    }

    /// The key to send. By default the provider's own address gets the key in its
    /// [usual variable](crate::Provider::key_variables).
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.access.key = Key::Given(Secret(key.into()));
        self
    }

    /// Sends the key in this environment variable, to a custom base URL too.
    pub fn api_key_env(mut self, variable: impl Into<String>) -> Self {
        self.access.key = Key::Variable(Secret(variable.into()));
        self
    }

    /// Gets the key from `fetch` before each request, for a token that expires. It is sent as a
    /// bearer token, to a custom base URL too. A failure is retried, as a lost connection is.
    ///
    /// ```
    /// # use replyform_client::{Client, Provider};
    /// # async fn cached_entra_token() -> std::io::Result<String> { Ok("token".into()) }
    /// let client = Client::builder(Provider::Azure, "my-deployment")
    ///     .base_url("https://example.invalid/openai/v1")
    ///     .api_key_with(cached_entra_token)
    ///     .build()?;
    /// # Ok::<(), replyform_core::AskError>(())
    /// ```
    pub fn api_key_with<E: Display, F: Future<Output = Result<String, E>> + Send + 'static>(
        mut self,
        fetch: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self {
        self.access.key = Key::Fetched(Secret(Arc::new(move || {
            let fetched = fetch();
            Box::pin(async move { fetched.await.map_err(|error| error.to_string()) })
        })));
        self
    }

    /// Sends a header with every request, in place of any of that name. Its value is kept out of
    /// `Debug` output and errors, as a key is.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.access.headers.push((name.into(), Secret(value.into())));
        self
    }

    /// The longest wait for a response to begin, and then for each next piece of it. A reply that
    /// is not streamed begins only when the model has finished, so it is not asked for again
    /// after such a wait. The default is 10 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout;
        self
    }

    /// The time for one whole question, with all its turns, retries and waits. The default is
    /// 15 minutes. A fallback has its own.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = deadline;
        self
    }

    /// How often one request is sent again after a passing failure. These are not model turns.
    /// The default is 2.
    pub fn max_retries(mut self, retries: usize) -> Self {
        self.max_retries = retries;
        self
    }

    /// The most requests under way at once, over all clones of the client. The others wait in turn,
    /// which does not count toward their deadline. There is no limit by default.
    pub fn max_concurrent_requests(mut self, requests: usize) -> Self {
        self.max_concurrent_requests = Some(requests);
        self
    }

    /// The most requests a minute, retries included, over all clones of the client. They start
    /// evenly spaced, and waiting does not count toward a deadline. There is no limit by default.
    pub fn requests_per_minute(mut self, requests: u32) -> Self {
        self.requests_per_minute = Some(requests);
        self
    }

    /// Sends requests through your own client, with its proxy, certificates and pool. Its redirect
    /// policy applies too: turn redirects off, or one could carry the prompt and a key elsewhere.
    pub fn http_client(mut self, client: reqwest::Client) -> Self {
        self.access.client = Some(Secret(client));
        self
    }

    /// The largest response body, in bytes. The default is 64 MiB, since a stream wraps every
    /// token in an event.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.limits.max_response_bytes = bytes;
        self
    }
}
