//! Typed setting keys, which `settings!` generates.

use std::marker::PhantomData;

/// The key of a setting whose value has type `T`.
pub struct SettingKey<T> {
    /// The full key, such as `perceptron.rate`.
    pub name: &'static str,
    value_type: PhantomData<fn() -> T>,
}

impl<T> SettingKey<T> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, value_type: PhantomData }
    }
}

impl<T> Clone for SettingKey<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for SettingKey<T> {}

impl<T> AsRef<str> for SettingKey<T> {
    fn as_ref(&self) -> &str {
        self.name
    }
}

impl<T> From<SettingKey<T>> for String {
    fn from(key: SettingKey<T>) -> Self {
        key.name.into()
    }
}

impl<T> PartialEq<SettingKey<T>> for &str {
    fn eq(&self, key: &SettingKey<T>) -> bool {
        *self == key.name
    }
}
