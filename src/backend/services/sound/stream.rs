//! The clock and buffer of one stream that is played. Only the amount of sound is kept.

use std::time::Duration;

use pulseaudio::protocol::stream::BufferAttr;
use pulseaudio::protocol::{MAX_MEMBLOCKQ_LENGTH, SampleSpec};
use tokio::time::Instant;

/// The sound that is buffered if the client has no wish, and the least that it may wish for.
const USUAL_BUFFER: Duration = Duration::from_millis(250);
const MIN_BUFFER: Duration = Duration::from_millis(40);

/// Amounts and offsets are in bytes.
pub(super) struct Stream {
    pub spec: SampleSpec,
    pub buffer: BufferAttr,
    pub is_corked: bool,
    /// It has had enough sound to start, and has not run dry since.
    pub is_started: bool,
    pub written: u64,
    pub played: u64,
    /// What the client has been asked for, and has yet to send.
    requested: u64,
    clock: Instant,
}

impl Stream {
    /// `None` if `spec` describes no sound.
    pub(super) fn new(
        spec: SampleSpec,
        wish: BufferAttr,
        is_corked: bool,
        now: Instant,
    ) -> Option<Self> {
        let (is_started, written, played, requested) = Default::default();
        let mut stream = Self {
            spec,
            buffer: wish,
            is_corked,
            is_started,
            written,
            played,
            requested,
            clock: now,
        };
        (stream.frame() > 0 && (1..=768_000).contains(&spec.sample_rate)).then(|| {
            stream.set_buffer(wish);
            stream
        })
    }

    fn frame(&self) -> u64 {
        self.spec.format.bytes_per_sample() as u64 * u64::from(self.spec.channels)
    }

    fn bytes_in(&self, time: Duration) -> u64 {
        (time.as_secs_f64() * f64::from(self.spec.sample_rate)) as u64 * self.frame()
    }

    /// Takes the client's wishes, in which the largest number stands for none.
    pub(super) fn set_buffer(&mut self, wish: BufferAttr) {
        let frame = self.frame();
        let whole = |bytes: u64| (bytes.min(MAX_MEMBLOCKQ_LENGTH as u64) / frame).max(1) * frame;
        let given = |wish: u32| (wish != u32::MAX).then_some(u64::from(wish));
        let target = given(wish.target_length).unwrap_or(self.bytes_in(USUAL_BUFFER));
        let target = whole(target.max(self.bytes_in(MIN_BUFFER)));
        let request =
            whole(given(wish.minimum_request_length).unwrap_or(0).clamp(target / 8, target / 2));
        self.buffer = BufferAttr {
            max_length: whole(u64::MAX) as u32,
            target_length: target as u32,
            pre_buffering: given(wish.pre_buffering).unwrap_or(target).min(target - request) as u32,
            minimum_request_length: request as u32,
            fragment_size: 0,
        };
    }

    pub(super) fn is_playing(&self) -> bool {
        self.is_started && !self.is_corked
    }

    /// Takes so many bytes of sound, which go `at` an offset.
    pub(super) fn write(&mut self, bytes: u64, at: u64) {
        self.written = at.saturating_add(bytes);
        self.requested = self.requested.saturating_sub(bytes);
    }

    pub(super) fn buffered(&self) -> u64 {
        self.written.saturating_sub(self.played)
    }

    /// Plays up to `now`. A stream that asks for no prebuffering plays on when it runs dry.
    pub(super) fn play(&mut self, now: Instant) {
        let due = self.bytes_in(now - self.clock);
        if !self.is_playing() {
            self.clock = now;
            self.is_started |= self.buffered() >= self.buffer.pre_buffering.into();
        } else if due > self.buffered() && self.buffer.pre_buffering > 0 {
            (self.played, self.is_started) = (self.written.max(self.played), false);
        } else {
            self.played = self.played.saturating_add(due);
            let frames = (due / self.frame()) as f64;
            self.clock += Duration::from_secs_f64(frames / f64::from(self.spec.sample_rate));
        }
    }

    pub(super) fn flush(&mut self) {
        self.written = self.played;
        self.is_started = false;
    }

    /// How much more to ask the client for, which counts as asked from now on.
    pub(super) fn next_request(&mut self) -> Option<u32> {
        let room = u64::from(self.buffer.target_length)
            .checked_sub(self.buffered().saturating_add(self.requested));
        let room = room.filter(|room| *room >= self.buffer.minimum_request_length.into())?;
        self.requested += room;
        Some(room as u32)
    }
}

#[test]
fn a_stream_is_played_in_real_time_until_it_runs_dry() {
    let format = pulseaudio::protocol::SampleFormat::S16Le;
    let (spec, start) = (SampleSpec { format, channels: 1, sample_rate: 8000 }, Instant::now());
    let mut stream = Stream::new(spec, BufferAttr::default(), false, start).unwrap();
    assert_eq!((stream.next_request(), stream.next_request()), (Some(4000), None));
    stream.write(4000, 0);
    stream.play(start);
    stream.play(start + Duration::from_millis(125));
    assert_eq!((stream.played, stream.next_request()), (2000, Some(2000)));
    stream.play(start + Duration::from_secs(1));
    assert_eq!((stream.played, stream.is_playing()), (4000, false));
    assert!(Stream::new(SampleSpec { channels: 0, ..spec }, stream.buffer, false, start).is_none());
}
