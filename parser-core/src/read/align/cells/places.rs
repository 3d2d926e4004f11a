//! Goes between the three ways to name a value: its cell, its path and its span in the reply.

use std::ops::Range;

use super::{CellKind, View};
use crate::outcome::quotes::Quoted;
use crate::outcome::report::Spans;
use crate::read::tape::Token;
use crate::{Path, Segment};

/// How far the start and the end of a quote are from its first cell.
const QUOTE_RANGE: [usize; 2] = [4, 6];

#[cfg(feature = "documents")]
impl super::Cells {
    /// Gives the quote at `cell` another of the places where it stands.
    pub(crate) fn move_quote(&mut self, cell: usize, to: &Range<usize>) {
        for (at, place) in QUOTE_RANGE.into_iter().zip([to.start, to.end]) {
            self.cells[cell + at].bits = place as u64;
        }
    }
}

impl View<'_> {
    pub(crate) fn span(self, index: usize) -> Range<usize> {
        self.span_near(index, &mut 0)
    }

    /// `near` is the token that was found last. Cells mostly come in the order of their tokens.
    fn span_near(self, index: usize, near: &mut usize) -> Range<usize> {
        let (cell, tokens) = (self.aligned.cells[index], self.tape.tokens);
        let is_before = |token: &Token| token.start < cell.at;
        let ahead = tokens.iter().skip(*near).take(4).position(|token| !is_before(token));
        let first = match ahead {
            Some(steps @ 1..) => *near + steps,
            _ => tokens.partition_point(is_before),
        };
        *near = first;
        let mut here = (first..tokens.len())
            .take_while(|at| tokens[*at].start == cell.at)
            .filter(|at| !tokens[*at].kind.is_end());
        // A run of objects read as a list starts where its first item does.
        let token = if cell.tag == CellKind::List { here.next() } else { here.last() };
        token.map_or(cell.at as usize..cell.at as usize, |token| self.tape.span(token))
    }

    /// The spans of the value at `index` and of all within it, in the order of its JSON.
    pub(crate) fn spans(self, index: usize) -> Spans {
        self.spans_near(index, &mut 0)
    }

    fn spans_near(self, mut index: usize, near: &mut usize) -> Spans {
        while matches!(self.aligned.cells[index].tag, CellKind::Context | CellKind::Failure) {
            index += 2;
        }
        let (cell, own) = (self.aligned.cells[index], self.span_near(index, near));
        if !matches!(cell.tag, CellKind::List | CellKind::Object) {
            return Spans::new(own, Box::default());
        }
        let keys = usize::from(cell.tag == CellKind::Object);
        let (mut members, mut at) = (Vec::with_capacity(cell.count()), index + 1 + keys);
        while at < index + cell.size() {
            let member = self.aligned.cells[at];
            // A member that aligning added has its parent's place, and no text of its own.
            let is_added = keys == 1 && member.at == cell.at && member.size() == 1;
            members.push(if is_added { Spans::default() } else { self.spans_near(at, near) });
            at += member.size() + keys;
        }
        Spans::new(own, members.into())
    }

    /// Each quote of the whole value, in order.
    pub(crate) fn quotes(self) -> Vec<Quoted> {
        let quoted = |(path, cell): (Path, usize)| {
            let [start, end] = QUOTE_RANGE.map(|at| self.aligned.cells[cell + at].bits as usize);
            Quoted { path, text: self.text(cell + 2).into_owned(), range: start..end }
        };
        self.quote_cells().into_iter().map(quoted).collect()
    }

    pub(crate) fn quote_cells(self) -> Vec<(Path, usize)> {
        let (mut found, mut todo) = (Vec::new(), vec![(Path::root(), 0)]);
        while let Some((path, index)) = todo.pop() {
            match self.aligned.cells[index].tag {
                CellKind::Context if self.text(index + 1) == "text" => found.push((path, index)),
                CellKind::Context => todo.push((path, index + 2)),
                CellKind::List | CellKind::Object => {
                    let members = self.members(index).into_iter().rev();
                    let inner = members.filter(|(.., at)| self.aligned.cells[*at].is_container());
                    todo.extend(inner.map(|(segment, _, at)| (path.join(segment), at)));
                }
                _ => {}
            }
        }
        found
    }

    /// The values directly inside the one at `index`, each with the cell that it starts at.
    fn members(self, mut index: usize) -> Vec<(Segment, usize, usize)> {
        while matches!(self.aligned.cells[index].tag, CellKind::Context | CellKind::Failure) {
            index += 2;
        }
        match self.aligned.cells[index].tag {
            CellKind::List => self
                .aligned
                .inside(index)
                .enumerate()
                .map(|(place, item)| (Segment::Index(place), item, item))
                .collect(),
            CellKind::Object => self
                .aligned
                .keys(index)
                .map(|key| (Segment::Key(self.text(key).into_owned()), key, key + 1))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The path of the value that holds the cell `wanted`, given that of the cell `outer` around it.
    pub(crate) fn path_of(self, wanted: usize, outer: usize, root: &Path) -> Path {
        let (mut path, mut index) = (root.clone(), outer);
        while let Some((segment, _, value)) =
            self.members(index).into_iter().find(|(_, first, value)| {
                (*first..value + self.aligned.cells[*value].size()).contains(&wanted)
            })
        {
            (path, index) = (path.join(segment), value);
        }
        path
    }

    /// The member of the value at `index` that one step of a pointer names.
    pub(crate) fn step(self, index: usize, name: &str) -> Option<(Segment, usize)> {
        let named = |segment: &Segment| match segment {
            Segment::Key(key) => key == name,
            Segment::Index(place) => name.parse() == Ok(*place),
        };
        self.members(index)
            .into_iter()
            .find(|(segment, ..)| named(segment))
            .map(|(segment, _, value)| (segment, value))
    }

    /// The cell at `path`.
    pub(crate) fn find(self, path: &Path) -> Option<usize> {
        path.segments().try_fold(0, |index, wanted| {
            let mut members = self.members(index).into_iter();
            members.find(|(segment, ..)| segment == wanted).map(|(.., value)| value)
        })
    }

    /// Gives each of `spans`, which are in order, the path of the innermost member that holds it.
    pub(crate) fn place(self, index: usize, path: &Path, spans: &mut [(Range<usize>, Path)]) {
        spans.iter_mut().for_each(|(_, placed)| *placed = path.clone());
        for (segment, first, value) in self.members(index) {
            let (start, end) = (self.aligned.cells[first].at, self.span(value).end);
            // A member that aligning added has its parent's place, and no text of its own.
            if start == self.aligned.cells[index].at
                && self.aligned.cells[value].tag == CellKind::Null
            {
                continue;
            }
            let from = spans.partition_point(|(span, _)| span.start < start as usize);
            let to = spans.partition_point(|(span, _)| span.start < end);
            if from < to {
                self.place(value, &path.join(segment), &mut spans[from..to]);
            }
        }
    }
}
