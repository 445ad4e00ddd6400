//! Worlds as bytes, to hand to another process of the same release. This is no file format: it follows the live types.

use mindseye_types::{Invalid, check};
use serde::Serialize;
use serde::de::DeserializeOwned;

const RELEASE: &str = concat!("Mindseye ", env!("CARGO_PKG_VERSION"), "\n");

/// The bytes of anything that holds worlds, meshes or textures.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::from(RELEASE);
    shared::scope(|| rmp_serde::encode::write(&mut bytes, value)).expect("it is plain data");
    bytes
}

/// Undoes [`encode`]. It trusts what the bytes say.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Invalid> {
    check::that(bytes.starts_with(RELEASE.as_bytes()), "pickle", "was made by another release of Mindseye")?;
    shared::scope(|| rmp_serde::from_slice(&bytes[RELEASE.len()..]))
        .map_err(|error| Invalid::new("pickle", format!("cannot be read: {error}")))
}

/// For an option or a list of `Arc`s. Thousands of worlds may share a mesh or a sky, which is written only where it first occurs.
pub(crate) mod shared {
    use rustc_hash::FxHashMap;
    use serde::de::{DeserializeOwned, Error};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use std::any::Any;
    use std::cell::RefCell;
    use std::sync::Arc;

    thread_local! {
        /// Those so far, by the address that they had when they were written.
        static KNOWN: RefCell<FxHashMap<usize, Arc<dyn Any + Send + Sync>>> = RefCell::default();
    }

    pub(super) fn scope<R>(work: impl FnOnce() -> R) -> R {
        let result = work();
        KNOWN.take();
        result
    }

    pub fn serialize<'a, T: Serialize + Any + Send + Sync, S: Serializer>(
        items: impl IntoIterator<Item = &'a Arc<T>>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(items.into_iter().map(|item| {
            let address = Arc::as_ptr(item).addr();
            let is_new = KNOWN.with_borrow_mut(|known| known.insert(address, item.clone()).is_none());
            (address, is_new.then_some(item))
        }))
    }

    pub fn deserialize<'de, T: DeserializeOwned + Any + Send + Sync, C: Holder<Arc<T>>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<C, D::Error> {
        let restore = |(address, item): (usize, Option<Arc<T>>)| {
            KNOWN.with_borrow_mut(|known| {
                known.extend(item.map(|item| (address, item as _)));
                known.get(&address)?.clone().downcast().ok()
            })
        };
        let items: Option<Vec<Arc<T>>> = Vec::deserialize(deserializer)?.into_iter().map(restore).collect();
        items.map(C::holding).ok_or_else(|| D::Error::custom("a mesh or a texture is missing"))
    }

    pub trait Holder<T> {
        fn holding(items: Vec<T>) -> Self;
    }

    impl<T> Holder<T> for Vec<T> {
        fn holding(items: Self) -> Self {
            items
        }
    }

    impl<T> Holder<T> for Option<T> {
        fn holding(mut items: Vec<T>) -> Self {
            items.pop()
        }
    }
}
