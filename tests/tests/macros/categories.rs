//! `#[derive(Categories)]` and `Mask`. A test that sets a mask has an enum of its own.

use crate::fixtures::{Nic, messages, records};
use tracegate::{Categories, Mask, Severity, enabled, trace};

#[test]
fn discriminants_are_the_bits() {
    const SHIFT: u32 = 63;

    #[derive(Categories, Debug, PartialEq)]
    #[repr(u64)]
    enum Wide {
        Top = 1 << SHIFT,
        Bottom = 1,
    }

    #[derive(Categories)]
    #[repr(i8)]
    enum Narrow {
        Low = 0x40,
    }

    assert_eq!(Nic::ALL.bits(), 0x83);
    assert_eq!((Wide::ALL.bits(), Narrow::ALL.bits()), (1 << 63 | 1, 0x40));
    assert_eq!(Vec::from_iter(Wide::ALL), [Wide::Top, Wide::Bottom]);
    assert_eq!(messages("wide=0x8000000000000000", || trace!(Wide::Top, "top")), ["top"]);
}

#[test]
fn without_discriminants_bits_are_given_in_order() {
    #[derive(Categories, Debug, PartialEq)]
    enum Ordered {
        First,
        #[cfg(not(test))]
        Absent,
        Second,
        Third,
    }

    assert_eq!((Ordered::First | Ordered::Third).bits(), 0b101);
    assert_eq!([1, 3].map(Ordered::from_index), [Some(Ordered::Second), None]);
    let sites = || {
        trace!(Ordered::First, "first");
        trace!(Ordered::Second, "second");
        trace!(Ordered::Third, "third");
    };
    assert_eq!(messages("ordered=6", sites), ["second", "third"]);
}

#[test]
fn names_labels_aliases_and_severities() {
    #[derive(Categories)]
    #[trace(name = "hca")]
    enum HostAdapter {
        UserSend,
        #[trace(name = "vdbg", alias = "verbose", alias = "loud", label = "much more")]
        #[trace(severity = trace)]
        VerboseDebug,
    }

    assert_eq!(
        (HostAdapter::UserSend.name(), HostAdapter::UserSend.label()),
        ("user_send", "user_send")
    );
    assert_eq!(HostAdapter::VerboseDebug.label(), "much more");
    for spec in ["hca:vdbg", "hca:verbose", "hca=LOUD"] {
        let seen = records(spec, || {
            trace!(HostAdapter::UserSend, "off");
            trace!(HostAdapter::VerboseDebug, "on");
        });
        let [only] = &seen[..] else { panic!("{seen:?}") };
        assert_eq!((only.subsystem(), only.category()), ("hca", Some("vdbg")));
        assert_eq!(only.severity(), Severity::Trace);
    }
}

#[test]
fn a_variant_may_be_named_like_an_item_of_the_traits() {
    #[derive(Categories)]
    #[allow(clippy::upper_case_acronyms)]
    enum Stream {
        Output,
        Error,
        TABLE,
        Some,
    }

    assert_eq!((Stream::Output | Stream::Error | Stream::TABLE | Stream::Some), Stream::ALL);
    assert_eq!(messages("stream:output", || trace!(Stream::Output, "on")), ["on"]);
}

#[test]
fn the_mask_starts_at_the_defaults_and_drives_the_sites() {
    #[derive(Categories)]
    enum Disk {
        #[trace(default)]
        Info,
        Seek,
    }

    let state = || (Disk::mask().bits(), enabled!(Disk::Info), enabled!(Disk::Seek));
    assert_eq!(state(), (0b01, true, false));
    Disk::set_mask(Disk::Seek);
    assert_eq!(state(), (0b10, false, true));
    Disk::set_mask(Mask::empty());
    assert_eq!(state(), (0, false, false));
}

#[test]
fn masks_are_sets() {
    let (some, others) = (Nic::Info | Nic::Pkt, Nic::Dbg | Nic::Pkt);
    let results = [some | others, some & others, some ^ others, some - others, !some];
    assert_eq!(results.map(Mask::bits), [0x83, 0x80, 0x03, 0x01, 0x02]);
    assert!(some.contains(Nic::Pkt) && !some.contains(others) && (some - some).is_empty());

    let mut mask = Mask::default();
    mask |= Nic::ALL;
    mask -= Nic::Dbg;
    mask &= others;
    mask ^= Nic::Info;
    assert_eq!(mask, some);
    assert_eq!(Mask::from_iter(some), some);
    assert_eq!([0x81, 0x85].map(Mask::from_bits), [Some(some), None]);
}

#[test]
fn every_mask_parses_as_it_prints() {
    let masks: Vec<_> = (0..=0xff).filter_map(Mask::<Nic>::from_bits).collect();
    assert_eq!(masks.len(), 8);
    for mask in masks {
        assert_eq!(mask.to_string().parse::<Mask<Nic>>().unwrap(), mask);
    }
    assert_eq!(format!("{:>9}|{}", Nic::Info | Nic::Pkt, Mask::<Nic>::empty()), " info|pkt|none");
    for text in ["0x81", "129", "0201", "INFO | pkt", "1|Pkt"] {
        assert_eq!(text.parse::<Mask<Nic>>().unwrap(), Nic::Info | Nic::Pkt, "{text}");
    }
    assert!("pkts".parse::<Mask<Nic>>().unwrap_err().to_string().contains("`pkt`"));
}

#[test]
fn a_site_of_several_categories_takes_the_first_that_is_on() {
    let category = |spec| {
        let seen = records(spec, || trace!(Nic::Pkt | Nic::Dbg, "either"));
        seen.iter().map(|record| record.category().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(["nic", "nic:dbg", "nic:info"].map(category), [vec!["pkt"], vec!["dbg"], vec![]]);
}

#[test]
fn a_site_with_no_category_belongs_to_its_crate() {
    let (seen, line) = (records("macros", || trace!("plain")), line!());
    assert_eq!((seen[0].subsystem(), seen[0].category()), ("macros", None));
    assert_eq!((seen[0].file(), seen[0].line()), (file!(), line));
    assert_eq!(seen[0].function(), "a_site_with_no_category_belongs_to_its_crate");
}

#[test]
fn a_level_turns_on_those_below() {
    #[derive(Categories)]
    #[trace(verbosity)]
    enum Counted {
        Low,
        Middle,
        High,
    }

    #[derive(Categories)]
    #[trace(verbosity)]
    enum Spaced {
        Flood = 100,
        Debug = 10,
        Verbose = 50,
    }

    let sites = || {
        trace!(Counted::Low, "low");
        trace!(Counted::Middle, "middle");
        trace!(Counted::High, "high");
        trace!(Spaced::Debug, "debug");
        trace!(Spaced::Verbose, "verbose");
        trace!(Spaced::Flood, "flood");
    };
    for (spec, expected) in [
        ("counted=0, spaced=9", ""),
        ("counted=2, spaced=10", "low middle debug"),
        ("counted=middle, spaced=99", "low middle debug verbose"),
        ("counted=7, spaced=verbose", "low middle high debug verbose"),
    ] {
        assert_eq!(messages(spec, sites).join(" "), expected, "{spec}");
    }
    Spaced::set_mask(Spaced::Verbose);
    assert_eq!(Spaced::mask(), Spaced::Debug | Spaced::Verbose);
    Spaced::set_mask(Mask::empty());
}
