//! The way from the root to the value being aligned. It lives on the stack, and becomes a
//! [`Path`] only when an issue or a repair needs one.

use std::cell::OnceCell;

use crate::{Path, Segment};

pub(super) struct Trail<'a> {
    step: Step<'a>,
    path: OnceCell<Path>,
}

enum Step<'a> {
    Root(&'a Path),
    Key(&'a Trail<'a>, &'a str),
    Index(&'a Trail<'a>, usize),
}

impl<'a> Trail<'a> {
    #[inline]
    pub(super) fn root(path: &'a Path) -> Self {
        Self { step: Step::Root(path), path: OnceCell::new() }
    }

    #[inline]
    pub(super) fn key(&'a self, key: &'a str) -> Self {
        Self { step: Step::Key(self, key), path: OnceCell::new() }
    }

    #[inline]
    pub(super) fn index(&'a self, index: usize) -> Self {
        Self { step: Step::Index(self, index), path: OnceCell::new() }
    }

    pub(super) fn last_key(&self) -> Option<&str> {
        match self.step {
            Step::Key(_, key) => Some(key),
            Step::Root(path) => match path.segments().last()? {
                Segment::Key(key) => Some(key),
                Segment::Index(_) => None,
            },
            Step::Index(..) => None,
        }
    }

    pub(super) fn depth(&self) -> usize {
        match self.step {
            Step::Root(path) => path.segments().len(),
            Step::Key(parent, _) | Step::Index(parent, _) => parent.depth() + 1,
        }
    }

    pub(super) fn path(&self) -> Path {
        let build = || match self.step {
            Step::Root(path) => path.clone(),
            Step::Key(parent, key) => parent.path().key(key),
            Step::Index(parent, index) => parent.path().index(index),
        };
        self.path.get_or_init(build).clone()
    }
}
