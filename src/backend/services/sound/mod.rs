//! A sound device that discards what is played, for clients of PulseAudio, ALSA and SDL.

#[cfg(feature = "pulseaudio")]
mod pulse;
#[cfg(feature = "pulseaudio")]
mod stream;

use std::io;

use tokio::task::JoinSet;

use super::write_file;
use crate::process::{Access, Scope};

const ALSA_SETTINGS: &str =
    "pcm.default { type null hint.description \"No sound\" }\npcm.null { type null }\n";

#[cfg_attr(not(feature = "pulseaudio"), allow(unused_variables, reason = "there is no server"))]
pub(super) fn start(scope: &Scope, tasks: &mut JoinSet<()>) -> io::Result<Access> {
    let settings = scope.runtime_dir().join("alsa.conf");
    write_file(&settings, ALSA_SETTINGS)?;
    let mut access = Access::default();
    access.env.insert("ALSA_CONFIG_PATH".into(), settings.into());
    access.env.insert("SDL_AUDIODRIVER".into(), "dummy".into());
    #[cfg(feature = "pulseaudio")]
    {
        let socket = scope.runtime_dir().join("sound");
        tasks.spawn(pulse::serve(tokio::net::UnixListener::bind(&socket)?));
        access.env.insert("PULSE_SERVER".into(), socket.clone().into());
        access.paths.push(socket);
    }
    Ok(access)
}
