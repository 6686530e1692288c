//! What is worked out once for each class, so that its records are measured and filtered in a tight loop.

use crate::process::Process;
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_core::value::{Decoder, Type};
use tracegate_ctf::entry::{self, LONGEST_HEAD};
use tracegate_ctf::{Class, shape};
use tracegate_spec::filter::SiteFilter;
use tracegate_spec::{Rules, SitePlan};

/// The plans of each process's classes.
#[derive(Clone, Default)]
pub(crate) struct Plans {
    by_process: Vec<Vec<Plan>>,
    /// The rules of the spec, if there is one.
    pub rules: Option<Arc<Rules>>,
}

impl Plans {
    /// The plans of the process at this position.
    #[inline]
    pub fn of(&mut self, process: &Process, position: usize) -> &[Plan] {
        if self.by_process.get(position).is_none_or(|plans| plans.len() < process.classes.len()) {
            self.add(process, position);
        }
        &self.by_process[position]
    }

    #[cold]
    fn add(&mut self, process: &Process, position: usize) {
        self.by_process.resize_with(self.by_process.len().max(position + 1), Vec::new);
        let plans = &mut self.by_process[position];
        let new = process.classes.iter().skip(plans.len());
        plans.extend(new.map(|class| Plan::new(class, process, self.rules.as_deref())));
    }
}

/// Which records of a class a spec may select, as far as their encoded fields tell.
#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Prefilter {
    All,
    None,
    /// Those whose bytes pass are left to the selector.
    Some(SiteFilter),
}

impl Prefilter {
    fn new(rules: &Rules, example: &Record<'_>, rank: Option<u64>) -> Self {
        let plan = SitePlan::new(rules, example.site, example.category, rank);
        let has_own_fields =
            example.kind == Kind::Event && matches!(example.schema, Type::Group(..));
        match (plan.constant_verdict(), plan.filter) {
            _ if example.kind == Kind::Lost => Self::All,
            _ if !rules.triggers().is_empty() => Self::Some(SiteFilter::default()),
            (Some(true), _) => Self::All,
            (Some(false), _) => Self::None,
            (None, filter) => Self::Some(filter.filter(|_| has_own_fields).unwrap_or_default()),
        }
    }
}

/// What is the same for all records of a class.
#[derive(Clone)]
pub(crate) struct Plan {
    pub class: &'static Class,
    /// The bytes before the fields, and those before the first field whose size varies.
    pub head: usize,
    prefix: usize,
    tail: Tail,
    pub prefilter: Prefilter,
}

/// What follows a record's prefix.
#[derive(Clone)]
#[repr(u8)]
enum Tail {
    /// One string and so many more bytes, which is the commonest case that has a variable size.
    String(usize),
    /// Each field whose size varies, with the bytes from its end to the next such field.
    Fields(Box<[(&'static Type, usize)]>),
}

impl Plan {
    fn new(class: &'static Class, process: &Process, rules: Option<&Rules>) -> Self {
        let blank = [0; LONGEST_HEAD];
        let (example, fields) = entry::read_head(&blank, class, None);
        let prefilter =
            rules.map_or(Prefilter::All, |rules| Prefilter::new(rules, &example, process.rank()));
        // A code makes the head longer than the blank. Records that have one are left to the cursor.
        let has_code = class.shape & shape::CODE != 0;
        let head = if has_code { usize::MAX } else { blank.len() - fields.len() };

        let (mut prefix, mut varying) = (head, Vec::<(_, usize)>::new());
        let types = match class.schema {
            Type::Group(fields, _) => Vec::from_iter(fields.iter().map(|field| field.ty)),
            whole => vec![whole],
        };
        for ty in types {
            let bytes = varying.last_mut().map_or(&mut prefix, |(_, bytes)| bytes);
            match ty.fixed_size() {
                Some(size) => *bytes = bytes.saturating_add(size),
                None => varying.push((ty, 0)),
            }
        }
        let tail = match varying[..] {
            [(Type::Str | Type::Text, after)] => Tail::String(after),
            _ => Tail::Fields(varying.into()),
        };
        Self { class, head, prefix, tail, prefilter }
    }

    /// Whether the spec surely does not select this record.
    #[inline(always)]
    pub fn rejects(&self, record: &[u8]) -> bool {
        match &self.prefilter {
            Prefilter::All => false,
            Prefilter::None => true,
            Prefilter::Some(filter) => !filter.admits_bytes(&record[self.head..]),
        }
    }

    /// The size of the record that begins `bytes`, if it ends before they do.
    #[inline(always)]
    pub fn measure(&self, bytes: &[u8]) -> Option<usize> {
        let rest = bytes.get(self.prefix..)?;
        let rest = match &self.tail {
            Tail::String(after) => {
                let (length, text) = rest.split_first_chunk()?;
                text.get(u32::from_le_bytes(*length) as usize..)?.get(*after..)?
            }
            Tail::Fields(fields) => fields.iter().try_fold(rest, |rest, &(ty, after)| {
                let mut decoder = Decoder(rest);
                decoder.skip(ty);
                decoder.0.get(after..)
            })?,
        };
        (!rest.is_empty()).then(|| bytes.len() - rest.len())
    }
}
