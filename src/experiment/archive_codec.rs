//! The encoding of the archives in `[saved]`: MessagePack with named fields, gzip (for size and checksum), then Base64.

use std::borrow::Cow;
use std::io::{self, BufReader, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keys::get_key_name;
use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::limits::Limit;
use crate::settings::{SettingValue, SettingsMap};

/// Encodes to 100 Base64 characters.
const BYTES_PER_LINE: usize = 75;
const MAX_NESTING_DEPTH: usize = 32;
const READ_BUFFER_BYTES: usize = 1 << 16;

/// Appends `key`, without its TOML table name, to `text`, with `archive` as a multi-line literal string.
pub(super) fn encode_archive(text: &mut String, key: &str, archive: &impl Serialize) {
    let serialized = rmp_serde::to_vec_named(archive).expect("an archive must serialize to MessagePack");
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let compressed =
        encoder.write_all(&serialized).and_then(|()| encoder.finish()).expect("writing to a Vec cannot fail");
    *text += &format!("{} = '''\n", get_key_name(key));
    for chunk in compressed.chunks(BYTES_PER_LINE) {
        BASE64_STANDARD.encode_string(chunk, text);
        text.push('\n');
    }
    *text += "'''\n";
}

/// Removes `key` from `settings` and restores its archive. Any failure other than exceeding
/// [`Limit::DECOMPRESSED_BYTES`] is reported as `corruption_message`.
pub(super) fn decode_archive<A: DeserializeOwned, T>(
    settings: &mut SettingsMap,
    key: &str,
    corruption_message: Text,
    restore_archive: impl FnOnce(A) -> Result<T>,
) -> Result<Option<T>> {
    let value = settings.take_value(key);
    if value == SettingValue::Unset {
        return Ok(None);
    }
    match deserialize_archive(&value).and_then(|archive| archive.map(restore_archive).transpose()) {
        Ok(Some(restored)) => Ok(Some(restored)),
        Err(error) if Limit::DECOMPRESSED_BYTES.is_cause_of(&error) => Err(Error::from_key(key, error.message)),
        _ => Err(Error::from_key(key, corruption_message)),
    }
}

/// Returns `None` if `value` is corrupt. It deserializes while decompressing, so the MessagePack is never in memory.
fn deserialize_archive<A: DeserializeOwned>(value: &SettingValue) -> Result<Option<A>> {
    let base64_text = value.as_str().unwrap_or_default().split_ascii_whitespace().collect::<String>();
    let Ok(compressed) = BASE64_STANDARD.decode(base64_text) else { return Ok(None) };
    // Reading one byte more than the limit is enough to detect that it is exceeded.
    let read_limit = Limit::DECOMPRESSED_BYTES.max_count as u64 + 1;
    let mut reader =
        BufReader::with_capacity(READ_BUFFER_BYTES, GzDecoder::new(compressed.as_slice()).take(read_limit));
    let mut deserializer = rmp_serde::Deserializer::new(&mut reader);
    deserializer.set_max_depth(MAX_NESTING_DEPTH);
    // The gzip checksum is verified only at the end of the stream.
    let archive = A::deserialize(&mut deserializer).ok().filter(|_| io::copy(&mut reader, &mut io::sink()).is_ok());
    Limit::DECOMPRESSED_BYTES.check_count((read_limit - reader.get_ref().limit()) as usize)?;
    Ok(archive)
}

/// Empties the string of `saved.lab` if it is unterminated or contains bytes that are not Base64. Either would
/// otherwise fail the text decoding or the TOML parsing of the whole file.
pub(super) fn clear_malformed_analyses(bytes: &[u8]) -> Cow<'_, [u8]> {
    const DELIMITER: &[u8] = b"'''";
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let mut body_start = 0;
    let mut is_in_saved_table = false;
    let has_analyses = lines.any(|line| {
        body_start += line.len();
        if line.starts_with(b"[") {
            is_in_saved_table = line.trim_ascii_end() == b"[saved]";
        }
        is_in_saved_table && line.trim_ascii_end() == b"lab = '''"
    });
    if !has_analyses {
        return bytes.into();
    }
    let remainder = &bytes[body_start..];
    let body_length = remainder.array_windows::<3>().position(|window| window == DELIMITER);
    let body = &remainder[..body_length.unwrap_or(remainder.len())];
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || byte.is_ascii_whitespace() || b"+/=".contains(byte);
    let is_table_or_comment = |line: &[u8]| matches!(line.trim_ascii_start().first(), Some(b'[' | b'#'));
    let suffix = match body_length {
        Some(_) if body.iter().all(is_base64) => return bytes.into(),
        Some(length) => &remainder[length..],
        // User-written text follows the unterminated string and must not be discarded with it.
        None if lines.any(is_table_or_comment) => return bytes.into(),
        None => DELIMITER,
    };
    // Keeping the line breaks keeps the line numbers of later errors.
    let line_breaks: Vec<_> = body.iter().copied().filter(|&byte| byte == b'\n').collect();
    [&bytes[..body_start], &line_breaks, suffix].concat().into()
}
