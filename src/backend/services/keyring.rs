//! `org.freedesktop.secrets`: one collection that is always unlocked, and kept in memory.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use zbus::connection::Builder;
use zbus::zvariant::{ObjectPath, OwnedObjectPath, OwnedValue, Value};
use zbus::{Connection, fdo, interface};

use super::{Options, as_text, plain};
use crate::runtime::{self, lock};

const ROOT: &str = "/org/freedesktop/secrets";
const COLLECTION: &str = "/org/freedesktop/secrets/collection/login";
const SESSION: &str = "/org/freedesktop/secrets/session/plain";
/// The path that stands for no object, and so for no prompt.
const NONE: &str = "/";
const MAX_ITEMS: usize = 10_000;
const MAX_BYTES: usize = 16 << 20;

type Attributes = HashMap<String, String>;
/// A secret on the bus: its session, the parameters of its cipher, its bytes and their type.
type Secret = (OwnedObjectPath, Vec<u8>, Vec<u8>, String);

pub(super) fn serve(builder: Builder<'_>) -> zbus::Result<Builder<'_>> {
    let keyring = Keyring::default();
    let builder = builder.serve_at(ROOT, Service(keyring.clone()))?.serve_at(SESSION, Session)?;
    let mut places = [COLLECTION, "/org/freedesktop/secrets/aliases/default"].into_iter();
    let builder =
        places.try_fold(builder, |it, at| it.serve_at(at, Collection(keyring.clone())))?;
    builder.name("org.freedesktop.secrets")
}

fn path(known: &str) -> OwnedObjectPath {
    ObjectPath::from_str_unchecked(known).into()
}

fn path_of(number: u64) -> OwnedObjectPath {
    path(&format!("{COLLECTION}/{number}"))
}

#[derive(Clone, Default)]
struct Record {
    label: String,
    attributes: Attributes,
    secret: Vec<u8>,
    content_type: String,
    /// Seconds since 1970.
    created: u64,
    modified: u64,
}

impl Record {
    fn size(&self) -> usize {
        let attributes = self.attributes.iter().map(|(name, value)| name.len() + value.len() + 48);
        self.label.len() + self.secret.len() + self.content_type.len() + attributes.sum::<usize>()
    }
}

/// The records by their numbers, and the last number that was given out.
#[derive(Clone, Default)]
struct Keyring(Arc<Mutex<(BTreeMap<u64, Record>, u64)>>);

impl Keyring {
    fn search(&self, wanted: &Attributes) -> Vec<OwnedObjectPath> {
        let fits = |it: &Record| wanted.iter().all(|(k, v)| it.attributes.get(k) == Some(v));
        lock(&self.0).0.iter().filter(|(_, it)| fits(it)).map(|(at, _)| path_of(*at)).collect()
    }

    fn get(&self, number: u64) -> fdo::Result<Record> {
        let record = lock(&self.0).0.get(&number).cloned();
        record.ok_or_else(|| fdo::Error::UnknownObject("the item has been deleted".into()))
    }

    /// Stores `record` under `number`, or under a new one, and returns that.
    fn put(&self, number: Option<u64>, mut record: Record) -> fdo::Result<u64> {
        let (records, issued) = &mut *lock(&self.0);
        let others = records.iter().filter(|(at, _)| Some(**at) != number);
        let size = others.clone().map(|(_, it)| it.size()).sum::<usize>() + record.size();
        if others.count() >= MAX_ITEMS || size > MAX_BYTES {
            return Err(fdo::Error::LimitsExceeded("the keyring is full".into()));
        }
        record.modified = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |it| it.as_secs());
        *issued += u64::from(number.is_none());
        let number = number.unwrap_or(*issued);
        record.created = records.get(&number).map_or(record.modified, |old| old.created);
        records.insert(number, record);
        Ok(number)
    }
}

struct Service(Keyring);

#[interface(name = "org.freedesktop.Secret.Service")]
impl Service {
    /// Clients fall back to `plain` when their cipher is refused. The bus is private.
    fn open_session(
        &self,
        algorithm: &str,
        _input: OwnedValue,
    ) -> fdo::Result<(Value<'static>, OwnedObjectPath)> {
        match algorithm {
            "plain" => Ok(("".into(), path(SESSION))),
            _ => Err(fdo::Error::NotSupported("only the algorithm plain is offered".into())),
        }
    }

    fn create_collection(
        &self,
        _properties: Options,
        _alias: &str,
    ) -> (OwnedObjectPath, OwnedObjectPath) {
        (path(COLLECTION), path(NONE))
    }

    /// The items that are unlocked, and those that are not.
    fn search_items(&self, attributes: Attributes) -> (Vec<OwnedObjectPath>, Vec<OwnedObjectPath>) {
        (self.0.search(&attributes), Vec::new())
    }

    fn unlock(&self, objects: Vec<OwnedObjectPath>) -> (Vec<OwnedObjectPath>, OwnedObjectPath) {
        (objects, path(NONE))
    }

    fn lock(&self, _objects: Vec<OwnedObjectPath>) -> (Vec<OwnedObjectPath>, OwnedObjectPath) {
        (Vec::new(), path(NONE))
    }

    fn get_secrets(
        &self,
        items: Vec<OwnedObjectPath>,
        _session: OwnedObjectPath,
    ) -> HashMap<OwnedObjectPath, Secret> {
        let read = |at: OwnedObjectPath| {
            let number = at.strip_prefix(COLLECTION)?.strip_prefix('/')?.parse().ok()?;
            Some((path_of(number), Item { keyring: self.0.clone(), number }.secret().ok()?))
        };
        items.into_iter().filter_map(read).collect()
    }

    fn read_alias(&self, name: &str) -> OwnedObjectPath {
        path(if ["default", "login"].contains(&name) { COLLECTION } else { NONE })
    }

    fn set_alias(&self, _name: &str, _collection: OwnedObjectPath) {}

    #[zbus(property)]
    fn collections(&self) -> Vec<OwnedObjectPath> {
        vec![path(COLLECTION)]
    }
}

struct Session;

#[interface(name = "org.freedesktop.Secret.Session")]
impl Session {
    fn close(&self) {}
}

struct Collection(Keyring);

#[interface(name = "org.freedesktop.Secret.Collection")]
impl Collection {
    fn search_items(&self, attributes: Attributes) -> Vec<OwnedObjectPath> {
        self.0.search(&attributes)
    }

    async fn create_item(
        &self,
        #[zbus(connection)] bus: &Connection,
        properties: Options,
        secret: Secret,
        replace: bool,
    ) -> fdo::Result<(OwnedObjectPath, OwnedObjectPath)> {
        let property = |name| properties.get(&format!("org.freedesktop.Secret.Item.{name}"));
        let label = property("Label").and_then(|it| as_text(it)).unwrap_or_default().to_owned();
        let mut attributes = Attributes::new();
        if let Some(Value::Dict(all)) = property("Attributes").map(|it| plain(it)) {
            let texts = all.iter().filter_map(|(name, value)| as_text(name).zip(as_text(value)));
            attributes.extend(texts.map(|(name, value)| (name.into(), value.into())));
        }
        let same =
            lock(&self.0.0).0.iter().find(|(_, it)| it.attributes == attributes).map(|it| *it.0);
        let (_, _, secret, content_type) = secret;
        let record = Record { label, attributes, secret, content_type, ..Record::default() };
        let number = self.0.put(same.filter(|_| replace), record)?;
        bus.object_server().at(path_of(number), Item { keyring: self.0.clone(), number }).await?;
        Ok((path_of(number), path(NONE)))
    }

    #[zbus(property)]
    fn items(&self) -> Vec<OwnedObjectPath> {
        self.0.search(&Attributes::new())
    }

    #[zbus(property)]
    fn label(&self) -> &str {
        "Login"
    }

    #[zbus(property)]
    fn locked(&self) -> bool {
        false
    }

    #[zbus(property)]
    fn created(&self) -> u64 {
        0
    }

    #[zbus(property)]
    fn modified(&self) -> u64 {
        lock(&self.0.0).0.values().map(|record| record.modified).max().unwrap_or(0)
    }
}

struct Item {
    keyring: Keyring,
    number: u64,
}

impl Item {
    fn record(&self) -> fdo::Result<Record> {
        self.keyring.get(self.number)
    }

    fn store(&self, record: Record) -> fdo::Result<()> {
        self.keyring.put(Some(self.number), record).map(drop)
    }

    fn secret(&self) -> fdo::Result<Secret> {
        self.record().map(|it| (path(SESSION), Vec::new(), it.secret, it.content_type))
    }
}

#[interface(name = "org.freedesktop.Secret.Item")]
impl Item {
    fn delete(&self, #[zbus(connection)] bus: &Connection) -> OwnedObjectPath {
        lock(&self.keyring.0).0.remove(&self.number);
        let (bus, at) = (bus.clone(), path_of(self.number));
        runtime::detach(async move { drop(bus.object_server().remove::<Self, _>(at).await) });
        path(NONE)
    }

    fn get_secret(&self, _session: OwnedObjectPath) -> fdo::Result<(Secret,)> {
        Ok((self.secret()?,))
    }

    fn set_secret(&self, secret: Secret) -> fdo::Result<()> {
        let (_, _, secret, content_type) = secret;
        self.store(Record { secret, content_type, ..self.record()? })
    }

    #[zbus(property)]
    fn locked(&self) -> bool {
        false
    }

    #[zbus(property)]
    fn attributes(&self) -> fdo::Result<Attributes> {
        Ok(self.record()?.attributes)
    }

    #[zbus(property)]
    fn set_attributes(&self, attributes: Attributes) -> zbus::Result<()> {
        Ok(self.store(Record { attributes, ..self.record()? })?)
    }

    #[zbus(property)]
    fn label(&self) -> fdo::Result<String> {
        Ok(self.record()?.label)
    }

    #[zbus(property)]
    fn set_label(&self, label: String) -> zbus::Result<()> {
        Ok(self.store(Record { label, ..self.record()? })?)
    }

    #[zbus(property)]
    fn created(&self) -> fdo::Result<u64> {
        Ok(self.record()?.created)
    }

    #[zbus(property)]
    fn modified(&self) -> fdo::Result<u64> {
        Ok(self.record()?.modified)
    }
}
