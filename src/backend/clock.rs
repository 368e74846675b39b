//! The time and the time zone that an app is given.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};

use crate::text::quote;
use crate::{Error, Result};

/// What a launch asks of the app's wall clock.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClockSpec {
    /// The time at which each run begins.
    pub start: Option<Timestamp>,
    /// The name of a zone, as the IANA spells it.
    pub zone: Option<String>,
}

impl ClockSpec {
    /// A time with no offset is one in that zone, or else in this machine's.
    pub(crate) fn parse(clock: Option<&str>, zone: Option<&str>) -> Result<Self> {
        let find = |name: &str| {
            let unknown =
                format!("no timezone {} is known here; give one such as Europe/Paris", quote(name));
            TimeZone::get(name.trim()).map_err(|_| Error::invalid_input(unknown))
        };
        let zone = zone.map(find).transpose()?;
        let read = |text: &str| {
            let local = || {
                let zone = zone.clone().unwrap_or_else(TimeZone::system);
                zone.to_timestamp(text.trim().parse::<civil::DateTime>().ok()?).ok()
            };
            let time = text.trim().parse().ok().or_else(local);
            time.filter(|time| *time >= Timestamp::UNIX_EPOCH).ok_or_else(|| {
                let form = "a time from 1970 on, such as 2031-12-24T18:30 or 2031-12-24T18:30Z";
                Error::invalid_input(format!("clock is {}; give {form}", quote(text)))
            })
        };
        let start = clock.map(read).transpose()?;
        Ok(Self { start, zone: zone.and_then(|zone| Some(zone.iana_name()?.to_owned())) })
    }

    /// How far ahead of the real time the clock is for a run that begins now.
    pub(crate) fn lead(&self) -> Option<SignedDuration> {
        self.start.map(|start| start.duration_since(Timestamp::now()))
    }
}

#[test]
fn a_time_with_no_offset_is_one_in_the_zone() {
    let start =
        |clock| ClockSpec::parse(Some(clock), Some("asia/tokyo")).map(|it| it.start.unwrap());
    for same in ["2031-12-24T18:30", " 2031-12-24 09:30:00Z", "2031-12-24T10:30+01:00"] {
        assert_eq!(start(same).unwrap().to_string(), "2031-12-24T09:30:00Z");
    }
    assert!(["24.12.2031", "1969-01-01", ""].into_iter().all(|bad| start(bad).is_err()));
    assert!(ClockSpec::parse(None, Some("Mars/Olympus")).is_err());
}
