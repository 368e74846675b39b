//! Wayland's wire format: a header of object, length and opcode, then 32-bit words.

const HEADER: usize = 8;

/// One request or event. Its descriptors travel apart from it.
#[derive(Clone, Copy)]
pub(super) struct Message<'a> {
    pub object: u32,
    pub opcode: u16,
    /// The whole message, with its header.
    pub bytes: &'a [u8],
}

/// The error for a stream that cannot be cut into messages.
#[derive(Debug, PartialEq)]
pub(super) struct Malformed;

impl<'a> Message<'a> {
    /// Takes the first message off `stream`, once all of it is there.
    pub(super) fn take(stream: &mut &'a [u8]) -> Result<Option<Self>, Malformed> {
        let mut header = Arguments(stream);
        let Some([object, word]) = header.words() else { return Ok(None) };
        let length = (word >> 16) as usize;
        if length < HEADER || !length.is_multiple_of(4) {
            return Err(Malformed);
        }
        Ok(stream.split_off(..length).map(|bytes| Self { object, opcode: word as u16, bytes }))
    }

    pub(super) fn arguments(self) -> Arguments<'a> {
        Arguments(self.bytes.get(HEADER..).unwrap_or_default())
    }
}

/// Reads arguments in order. Each is `None` if the message ends too soon.
pub(super) struct Arguments<'a>(&'a [u8]);

impl<'a> Arguments<'a> {
    pub(super) fn word(&mut self) -> Option<u32> {
        Some(u32::from_ne_bytes(*self.0.split_off(..4)?.first_chunk()?))
    }

    pub(super) fn words<const N: usize>(&mut self) -> Option<[u32; N]> {
        let mut words = [0; N];
        for word in &mut words {
            *word = self.word()?;
        }
        Some(words)
    }

    pub(super) fn array(&mut self) -> Option<Vec<u32>> {
        Some(self.counted()?.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
    }

    pub(super) fn string(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(self.counted()?).trim_end_matches('\0').to_owned())
    }

    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.word()? as usize;
        self.0.split_off(..length.checked_next_multiple_of(4)?)?.get(..length)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Word(u32),
    String(&'a str),
    Array(&'a [u32]),
}

/// Appends a message to `stream`.
pub(super) fn put(stream: &mut Vec<u8>, object: u32, opcode: u16, arguments: &[Argument<'_>]) {
    let mut body = Vec::new();
    for argument in arguments {
        match *argument {
            Argument::Word(word) => body.extend(word.to_ne_bytes()),
            Argument::String(text) => {
                body.extend((text.len() as u32 + 1).to_ne_bytes());
                body.extend(text.bytes().chain([0]));
                body.resize(body.len().next_multiple_of(4), 0);
            }
            Argument::Array(words) => {
                body.extend((words.len() as u32 * 4).to_ne_bytes());
                body.extend(words.iter().flat_map(|word| word.to_ne_bytes()));
            }
        }
    }
    stream.extend(object.to_ne_bytes());
    stream.extend((((HEADER + body.len()) as u32) << 16 | u32::from(opcode)).to_ne_bytes());
    stream.extend(body);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::Fuzz;

    #[test]
    fn a_message_is_taken_only_when_whole() {
        let mut bytes = Vec::new();
        let arguments = [Argument::String("né"), Argument::Array(&[4, 1]), Argument::Word(9)];
        put(&mut bytes, 7, 2, &arguments);
        for end in 0..bytes.len() {
            assert!(Message::take(&mut &bytes[..end]).unwrap().is_none());
        }
        let message = Message::take(&mut &bytes[..]).unwrap().unwrap();
        let mut read = message.arguments();
        assert_eq!((message.object, message.opcode), (7, 2));
        assert_eq!(read.string().unwrap(), "né");
        assert_eq!((read.array(), read.word(), read.word()), (Some(vec![4, 1]), Some(9), None));
    }

    #[test]
    fn impossible_lengths_are_refused() {
        assert_eq!(Message::take(&mut &[0; 8][..]).err(), Some(Malformed));
        assert_eq!(Arguments(&[0xff; 8]).string(), None);
    }

    #[test]
    fn fuzzed_streams_are_cut_without_loss() {
        let mut sample = Vec::new();
        put(&mut sample, 7, 2, &[Argument::String("né"), Argument::Array(&[4, 1])]);
        Fuzz::of([sample.repeat(3)]).bytes(|bytes| {
            let (mut rest, mut taken) = (bytes, Vec::new());
            while let Ok(Some(message)) = Message::take(&mut rest) {
                let mut arguments = message.arguments();
                let _ = (arguments.string(), arguments.array(), arguments.word());
                taken.push(message.bytes);
            }
            assert_eq!([&taken.concat(), rest].concat(), bytes);
            rest.is_empty()
        });
    }
}
