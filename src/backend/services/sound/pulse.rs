//! A PulseAudio server with one sink, and no source.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::time::{Duration, SystemTime};

use pulseaudio::protocol::{self as wire, Command, Prop, ProtocolError, PulseError, SampleFormat};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::stream::Stream;

const SINK: &CStr = c"discard";
/// The channel of the packets that hold a command, and not sound.
const COMMANDS: u32 = u32::MAX;
/// How often a stream that is playing is looked at.
const TICK: Duration = Duration::from_millis(10);
const MAX_CLIENTS: usize = 32;
const MAX_STREAMS: usize = 64;
const MAX_PACKET: usize = 1 << 20;

pub(super) async fn serve(listener: UnixListener) {
    let mut clients = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        while clients.try_join_next().is_some() {}
        if clients.len() < MAX_CLIENTS {
            clients.spawn(Client { version: wire::MAX_VERSION, ..Client::default() }.run(socket));
        }
    }
}

#[derive(Default)]
struct Client {
    version: u16,
    streams: BTreeMap<u32, Stream>,
    issued: u32,
    /// The request to drain that is open for a stream.
    drains: BTreeMap<u32, u32>,
    /// What is yet to be sent.
    out: Vec<u8>,
}

fn sink() -> wire::SinkInfo {
    let description = Some(c"No sound".into());
    wire::SinkInfo { name: SINK.into(), description, ..wire::SinkInfo::new_dummy(0) }
}

/// The samples of a stream that is described by a format, whose properties are JSON.
fn samples_of(format: &wire::FormatInfo) -> Option<wire::SampleSpec> {
    let text = |prop| CStr::from_bytes_until_nul(format.props.get(prop)?).ok()?.to_str().ok();
    // Only the size of a sample matters here.
    let name = text(Prop::FormatSampleFormat)?;
    let sizes =
        [("32", SampleFormat::S32Le), ("24", SampleFormat::S24Le), ("16", SampleFormat::S16Le)];
    let size = sizes.into_iter().find(|(bits, _)| name.contains(bits));
    Some(wire::SampleSpec {
        format: if name.contains("float") {
            SampleFormat::Float32Le
        } else {
            size.map_or(SampleFormat::U8, |it| it.1)
        },
        channels: text(Prop::FormatChannels)?.parse().ok().filter(|it| *it <= 32)?,
        sample_rate: text(Prop::FormatRate)?.parse().ok()?,
    })
}

impl Client {
    async fn run(mut self, mut socket: UnixStream) -> Result<(), ProtocolError> {
        let mut received = Vec::new();
        loop {
            let is_playing = self.streams.values().any(Stream::is_playing);
            tokio::select! {
                count = socket.read_buf(&mut received) => if count? == 0 { return Ok(()) },
                () = sleep(TICK), if is_playing => {}
            }
            self.advance()?;
            while let Ok(head) = wire::read_descriptor(&mut &received[..]) {
                let end = wire::DESCRIPTOR_SIZE + head.length as usize;
                if end > MAX_PACKET {
                    return Ok(());
                }
                let Some(packet) = received.get(..end) else { break };
                self.take(head, packet)?;
                received.drain(..end);
            }
            self.advance()?;
            socket.write_all(&std::mem::take(&mut self.out)).await?;
        }
    }

    /// Plays each stream up to now, and tells the client what follows from that.
    fn advance(&mut self) -> Result<(), ProtocolError> {
        for (&channel, stream) in &mut self.streams {
            let was_started = stream.is_started;
            stream.play(Instant::now());
            let offset = stream.played as i64;
            let turn = match (was_started, stream.is_started) {
                (false, true) => Some(Command::Started(channel)),
                (true, false) => Some(Command::Underflow(wire::Underflow { channel, offset })),
                _ => None,
            };
            let request = stream.next_request().map(|length| wire::Request { channel, length });
            for event in turn.into_iter().chain(request.map(Command::Request)) {
                wire::write_command_message(&mut self.out, u32::MAX, &event, self.version)?;
            }
            if stream.buffered() == 0
                && let Some(tag) = self.drains.remove(&channel)
            {
                wire::write_ack_message(&mut self.out, tag)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, head: wire::Descriptor, packet: &[u8]) -> Result<(), ProtocolError> {
        let (start, body) = packet.split_at(wire::DESCRIPTOR_SIZE);
        if let Some(stream) = self.streams.get_mut(&head.channel) {
            // The last byte of the descriptor says what its offset counts from.
            let from = match start.last() {
                Some(1) => 0,
                Some(2) => stream.played,
                _ => stream.written,
            };
            stream.write(head.length.into(), from.saturating_add_signed(head.offset as i64));
        } else if head.channel == COMMANDS {
            let outcome = match Command::read_tag_prefixed(&mut &body[..], self.version) {
                Ok((tag, command)) => self.answer(tag, command).map_err(|error| (tag, error)),
                Err(ProtocolError::Unimplemented(tag, _)) => Err((tag, PulseError::NotImplemented)),
                Err(error) => return Err(error),
            };
            if let Err((tag, error)) = outcome {
                wire::write_error(&mut self.out, tag, &error)?;
            }
        }
        Ok(())
    }

    fn reply(&mut self, tag: u32, reply: &impl wire::CommandReply) -> Result<(), PulseError> {
        let written = wire::write_reply_message(&mut self.out, tag, reply, self.version);
        written.map_err(|_| PulseError::Internal)
    }

    fn stream(&mut self, channel: u32) -> Result<&mut Stream, PulseError> {
        self.streams.get_mut(&channel).ok_or(PulseError::NoEntity)
    }

    fn answer(&mut self, tag: u32, command: Command) -> Result<(), PulseError> {
        use Command::*;
        match command {
            Auth(client) => {
                self.version = client.version.clamp(wire::MIN_VERSION, wire::MAX_VERSION);
                let version = self.version;
                return self.reply(tag, &wire::AuthReply { version, ..Default::default() });
            }
            SetClientName(_) => return self.reply(tag, &wire::SetClientNameReply { client_id: 0 }),
            GetServerInfo => {
                let info = wire::ServerInfo {
                    server_name: Some(c"glass".into()),
                    server_version: Some(c"16.0.0".into()),
                    default_sink_name: Some(SINK.into()),
                    sample_spec: sink().sample_spec,
                    channel_map: sink().channel_map,
                    ..Default::default()
                };
                return self.reply(tag, &info);
            }
            GetSinkInfo(_) => return self.reply(tag, &sink()),
            GetSinkInfoList => return self.reply(tag, &vec![sink()]),
            LookupSink(_) => return self.reply(tag, &wire::LookupReply(0)),
            CreatePlaybackStream(wish) => return self.create(tag, wish),
            GetPlaybackLatency(question) => {
                let stream = self.stream(question.channel)?;
                let latency = wire::PlaybackLatency {
                    sink_usec: 0,
                    source_usec: 0,
                    playing: stream.is_playing(),
                    local_time: question.now,
                    remote_time: SystemTime::now(),
                    write_offset: stream.written as i64,
                    read_offset: stream.played as i64,
                    underrun_for: 0,
                    playing_for: stream.played,
                };
                return self.reply(tag, &latency);
            }
            SetPlaybackStreamBufferAttr(wish) => {
                let stream = self.stream(wish.index)?;
                stream.set_buffer(wish.buffer_attr);
                let (buffer_attr, configured_sink_latency) = (stream.buffer, 0);
                let reply =
                    wire::SetPlaybackStreamBufferAttrReply { buffer_attr, configured_sink_latency };
                return self.reply(tag, &reply);
            }
            DrainPlaybackStream(channel) => {
                self.stream(channel)?.is_started = true;
                self.drains.insert(channel, tag);
                return Ok(());
            }
            DeletePlaybackStream(channel) => {
                self.streams.remove(&channel);
                self.drains.remove(&channel);
            }
            CorkPlaybackStream(wish) => self.stream(wish.channel)?.is_corked = wish.cork,
            FlushPlaybackStream(channel) => self.stream(channel)?.flush(),
            TriggerPlaybackStream(channel) => self.stream(channel)?.is_started = true,
            PrebufPlaybackStream(channel) => self.stream(channel)?.is_started = false,
            // An empty list is a reply with nothing in it, as is a plain yes.
            GetSourceInfoList
            | GetCardInfoList
            | GetModuleInfoList
            | GetClientInfoList
            | GetSinkInputInfoList
            | GetSourceOutputInfoList
            | GetSampleInfoList
            | Subscribe(_)
            | SetSinkVolume(_)
            | SetSinkMute(_)
            | SetSinkInputVolume(_)
            | SetSinkInputMute(_)
            | SetPlaybackStreamName(_)
            | UpdatePlaybackStreamProplist(_)
            | UpdateClientProplist(_)
            | UpdatePlaybackStreamSampleRate(_)
            | MoveSinkInput(_) => {}
            GetSinkInputInfo(index) => {
                let stream = self.stream(index)?;
                let channels = stream.spec.channels;
                let info = wire::SinkInputInfo {
                    index,
                    sample_spec: stream.spec,
                    channel_map: plain_channels(channels),
                    cvolume: wire::ChannelVolume::norm(channels),
                    corked: stream.is_corked,
                    ..Default::default()
                };
                return self.reply(tag, &info);
            }
            GetSourceInfo(_) | LookupSource(_) | CreateRecordStream(_) => {
                return Err(PulseError::NoEntity);
            }
            _ => return Err(PulseError::NotImplemented),
        }
        wire::write_ack_message(&mut self.out, tag).map_err(|_| PulseError::Internal)
    }

    fn create(&mut self, tag: u32, wish: wire::PlaybackStreamParams) -> Result<(), PulseError> {
        let format = wish.formats.iter().find(|it| it.encoding == wire::FormatEncoding::Pcm);
        let spec = format.and_then(samples_of).unwrap_or(wish.sample_spec);
        let stream = Stream::new(spec, wish.buffer_attr, wish.flags.start_corked, Instant::now());
        let has_room = self.streams.len() < MAX_STREAMS && spec.channels <= 32;
        let mut stream = stream.filter(|_| has_room).ok_or(PulseError::NotSupported)?;
        self.issued = (self.issued + 1) % COMMANDS;
        let reply = wire::CreatePlaybackStreamReply {
            channel: self.issued,
            stream_index: self.issued,
            requested_bytes: stream.next_request().unwrap_or(0),
            buffer_attr: stream.buffer,
            sample_spec: spec,
            channel_map: if format.is_some() {
                plain_channels(spec.channels)
            } else {
                wish.channel_map
            },
            sink_name: Some(SINK.into()),
            format: format.cloned().unwrap_or_default(),
            ..Default::default()
        };
        self.streams.insert(self.issued, stream);
        self.reply(tag, &reply)
    }
}

/// A map of at most 32 channels that gives them no places.
fn plain_channels(count: u8) -> wire::ChannelMap {
    wire::ChannelMap::new((0..count).map(|_| wire::ChannelPosition::Mono))
}
