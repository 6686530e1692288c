//! The functions that bring in the records of dependencies that use `log` or `tracing`.

use tracegate_engine::collect as engine;

/// Makes tracegate the logger of the `log` crate. Its records then go through the same spec and
/// outputs as the program's own.
///
/// The first segment of a record's target is its subsystem, and its level is the category. `error`
/// and `warn` are on at the start. Call this before anything else of tracegate's, so that a spec may
/// name what has not run yet. Only tracing-subscriber's `init` must come earlier, because that panics
/// if there is a logger.
///
/// ```
/// tracegate::collect_log()?;
/// let capture = tracegate::Capture::start("hyper=debug")?;
/// log::debug!(target: "hyper::proto", len = 512; "flushed");
/// let records = capture.records();
/// assert_eq!(records[0].message(), "flushed len=512");
/// assert_eq!(records[0].field("len").and_then(|len| len.as_i64()), Some(512));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// It fails if the process has another logger. The one that tracing-subscriber's `init` installs is
/// no obstacle, if the subscriber has tracegate's layer.
#[cfg(feature = "log")]
pub fn collect_log() -> Result<(), log::SetLoggerError> {
    engine::collect_log()
}

/// Makes a layer for a subscriber of the `tracing` crate. Its events and spans then go through the
/// same spec and outputs as the program's own, and the spans of both nest in each other.
///
/// The first segment of a record's target is its subsystem, and its level is the category. `error`
/// and `warn` are on at the start. The spec does not affect the subscriber's other layers. Call this
/// before anything else of tracegate's, so that a spec may name what has not run yet.
///
/// The layer has a filter of its own, which tracing-subscriber supports only on a `Registry` and outside a
/// `reload::Layer`; elsewhere it panics. So write `registry().with(fmt::layer())` in place of
/// `fmt().finish()`, and change what is on with [`configure`](crate::configure) in place of `reload`.
///
/// Stack it with `with`. In `other.and_then(layer())`, tracing-subscriber takes the level of any such filter
/// for that of both layers.
///
/// The layer alone does not make the level of `log` follow the spec. Call `collect_log` after `init` for that.
///
/// ```
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry().with(tracegate::layer()).init();
/// tracegate::configure("h2::codec=debug")?;
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[cfg(feature = "tracing-layer")]
pub fn layer<S>() -> impl tracing_subscriber::Layer<S> + Send + Sync
where
    S: tracing_core::Subscriber + for<'a> tracing_subscriber::registry::LookupSpan<'a>,
{
    engine::layer()
}
