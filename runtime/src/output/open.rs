//! From a request to an open output.

use super::Output;
use super::channel::{Channel, End, Outlet, Stream};
use super::file::{Earlier, Frame, TraceFile};
use super::jsonl::JsonLines;
use super::line::Manner;
use super::set::{Member, Outputs};
use super::test::Test;
use super::text::Text;
use crate::os::{self, Identity};
use crate::spec::outputs::{Kind, Request, Target};
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::sync::{Arc, Weak};
use std::vec::Vec;
use std::{format, io};

/// Opens outputs, and remembers what this process has opened before.
pub(crate) struct Opener {
    /// Stdout and stderr. All outputs share them, so their lines stay in order.
    streams: [Arc<Channel>; 2],
    files: Vec<OpenedFile>,
    #[cfg_attr(not(feature = "recorders"), expect(dead_code))]
    boot: u64,
}

struct OpenedFile {
    asked: PathBuf,
    /// Where that led.
    path: PathBuf,
    /// Alive while some thread still has it.
    channel: Weak<Channel>,
}

impl Opener {
    pub(crate) fn new(boot: u64) -> Self {
        let channel = |stream| Arc::new(Channel::new(End::Stream(stream)));
        Self {
            streams: [channel(Stream::Stdout), channel(Stream::Stderr)],
            files: Vec::new(),
            boot,
        }
    }

    /// Keeps those of the `earlier` outputs that are asked for again. One that cannot be opened is
    /// reported, and stderr takes its place.
    pub(crate) fn open(
        &mut self,
        requests: &[Request],
        earlier: Option<&Outputs>,
        identity: &Identity,
    ) -> Outputs {
        let mut unclaimed = earlier.map_or(&[][..], Outputs::members).to_vec();
        let (mut members, mut recorders) = (Vec::new(), 0);
        for Request { target, only } in requests {
            let mut target = target.clone();
            target.path = target.path.map(|path| resolve(&path, target.kind, identity));
            let rank = identity.rank.filter(|_| target.kind == Kind::Ctf);
            let is_same = |member: &Member| member.target == target && member.rank == rank;
            let member = match unclaimed.iter().position(is_same) {
                Some(at) => unclaimed.swap_remove(at),
                None => self.member(target, rank, identity),
            };
            let at = if member.is_recorder() { recorders } else { members.len() };
            recorders += usize::from(member.is_recorder());
            members.insert(at, Member { only: only.clone(), ..member });
        }
        let bare = Manner { bare: true, ..Manner::default() };
        let console = |stream| Text::new(Outlet::new(self.stream(stream), false), bare);
        Outputs::new(members, [console(Stream::Stdout), console(Stream::Stderr)])
    }

    fn member(&mut self, target: Target, rank: Option<u64>, identity: &Identity) -> Member {
        let (kind, output) = match self.output(&target, identity) {
            Ok(output) => (target.kind, output),
            Err(cause) => {
                let path = target.path.as_deref().unwrap_or_default().escape_debug();
                os::say(format_args!("cannot open {path}: {cause}; its records go to stderr"));
                let outlet = Outlet::new(self.stream(Stream::Stderr), false);
                (Kind::Stderr, Arc::new(Text::new(outlet, Manner::default())) as _)
            }
        };
        let stream = if kind == Kind::Stderr { Some(Stream::Stderr) } else { stream_of(&target) };
        Member { target, rank, kind, stream, output, only: None }
    }

    fn output(&mut self, target: &Target, identity: &Identity) -> io::Result<Arc<dyn Output>> {
        let mut outlet = |frame, buffered| {
            self.channel(target, frame, identity).map(|channel| Outlet::new(channel, buffered))
        };
        Ok(match target.kind {
            Kind::Stderr | Kind::Stdout | Kind::Text => {
                Arc::new(Text::new(outlet(Frame::NONE, target.buffered)?, Manner::default()))
            }
            Kind::Jsonl => Arc::new(JsonLines(outlet(Frame::NONE, target.buffered)?)),
            Kind::Test => Arc::new(Test),
            #[cfg(feature = "recorders")]
            Kind::Chrome => {
                let outlet = outlet(super::chrome::FRAME, true)?;
                Arc::new(super::chrome::Chrome::new(outlet))
            }
            #[cfg(feature = "recorders")]
            Kind::Summary => Arc::new(super::summary::Summary::new(outlet(Frame::NONE, false)?)),
            #[cfg(feature = "recorders")]
            Kind::Ring => {
                Arc::new(super::ring::Ring::new(target.last, outlet(Frame::NONE, true)?, self.boot))
            }
            #[cfg(feature = "recorders")]
            Kind::Ctf => {
                let path = std::path::absolute(target.path.as_deref().unwrap_or_default())?;
                Arc::new(super::ctf::Ctf::open(path, target.last, identity, self.boot)?)
            }
            #[cfg(feature = "log")]
            Kind::Log => Arc::new(super::log::Log),
            #[cfg(feature = "tracing")]
            Kind::Tracing => Arc::new(super::tracing::Tracing),
            #[allow(
                unreachable_patterns,
                reason = "the parser refuses kinds that are not built in"
            )]
            _ => return Err(io::ErrorKind::Unsupported.into()),
        })
    }

    fn stream(&self, stream: Stream) -> Arc<Channel> {
        Arc::clone(&self.streams[stream as usize])
    }

    fn channel(
        &mut self,
        target: &Target,
        frame: Frame,
        identity: &Identity,
    ) -> io::Result<Arc<Channel>> {
        let (None, Some(path)) = (stream_of(target), &target.path) else {
            return Ok(self.stream(stream_of(target).unwrap_or(Stream::Stderr)));
        };
        let asked = std::path::absolute(path)?;
        let earlier = self.files.iter().position(|file| file.asked == asked);
        let file = match earlier.map(|at| &self.files[at]) {
            Some(OpenedFile { path, channel, .. }) => match channel.upgrade() {
                Some(channel) if path.exists() => return Ok(channel),
                _ => TraceFile::open(path.clone(), Earlier::Continued, frame)?,
            },
            None if target.append => TraceFile::open(asked.clone(), Earlier::Shared, frame)?,
            None => open_unless_taken(&asked, frame, identity)?,
        };
        let path = file.path().to_path_buf();
        let channel = Arc::new(Channel::new(End::File(file)));
        let opened = OpenedFile { asked, path, channel: Arc::downgrade(&channel) };
        match earlier {
            Some(at) => self.files[at] = opened,
            None => self.files.push(opened),
        }
        Ok(channel)
    }
}

fn open_unless_taken(path: &Path, frame: Frame, identity: &Identity) -> io::Result<TraceFile> {
    // The parent may have ended and let go of its lock, but the file is still its trace.
    let is_parents = identity.forked && path.is_file();
    if !is_parents {
        match TraceFile::open(path.into(), Earlier::Replaced, frame) {
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
            opened => return opened,
        }
    }
    let mut own = path.as_os_str().to_os_string();
    own.push(format!(".{}", identity.pid));
    TraceFile::open(own.into(), Earlier::Replaced, frame)
}

/// The standard stream that an output writes to, if it does.
fn stream_of(target: &Target) -> Option<Stream> {
    match (target.kind, target.path.as_deref()) {
        (Kind::Stdout, _) | (_, Some("-" | "/dev/stdout")) => Some(Stream::Stdout),
        (Kind::Stderr, _) | (_, Some("/dev/stderr")) => Some(Stream::Stderr),
        _ => None,
    }
}

/// Fills in the placeholders, and keeps ranks apart.
fn resolve(path: &str, kind: Kind, identity: &Identity) -> String {
    let one_step = |text: &Option<String>| os::one_step(text.as_deref().unwrap_or("-"));
    let filled = path
        .replace("{rank}", &identity.rank.unwrap_or(0).to_string())
        .replace("{pid}", &identity.pid.to_string())
        .replace("{host}", &one_step(&identity.host))
        .replace("{job}", &one_step(&identity.job));
    let is_device = || std::fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir());
    let is_stream = matches!(path, "-" | "/dev/stdout" | "/dev/stderr");
    match identity.rank {
        Some(rank)
            if kind != Kind::Ctf && !path.contains("{rank}") && !is_stream && !is_device() =>
        {
            format!("{filled}.{rank}")
        }
        _ => filled,
    }
}
