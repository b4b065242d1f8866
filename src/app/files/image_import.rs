//! Decodes an image, and passes it to the active model.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader, Limits, Luma};

use crate::app::state::AppState;
use crate::error::{Error, Result};
use crate::experiment::read_file;
use crate::i18n::Text;
use crate::limits::Limit;
use crate::models::ModelKind;
use crate::{t, views};

pub const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "bmp", "gif"];
const MAX_IMAGE_DIMENSION: u32 = 8192;

/// Decodes `path` to grayscale, applying its EXIF orientation. Fails if a side exceeds `MAX_IMAGE_DIMENSION`.
pub fn decode_image(path: &Path) -> Result<GrayImage> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_IMAGE_DIMENSION);
    limits.max_image_height = Some(MAX_IMAGE_DIMENSION);
    limits.max_alloc = Some(Limit::FILE_BYTES.max_count as u64);
    let mut decode_bytes = |bytes: Vec<u8>| -> image::ImageResult<DynamicImage> {
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        reader.limits(limits.clone());
        let mut decoder = reader.into_decoder()?;
        limits.reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(image)
    };
    decode_bytes(read_file(path)?).map(composite_over_white).map_err(|error| {
        let message = match error {
            image::ImageError::Limits(_) => t!("open.picture_too_large", side = u64::from(MAX_IMAGE_DIMENSION)),
            _ => t!("file.unreadable", cause = error.to_string()),
        };
        Error::new(message).with_file(path.display())
    })
}

/// Converts `image` to grayscale on white. Discarding the alpha channel would make a transparent background black.
pub fn composite_over_white(image: DynamicImage) -> GrayImage {
    let image = image.into_luma_alpha8();
    GrayImage::from_fn(image.width(), image.height(), |x, y| {
        let [luminance, alpha] = image[(x, y)].0.map(u32::from);
        Luma([(255 - (255 - luminance) * alpha / 255) as u8])
    })
}

/// Applies `image` to the active model, or shows an error that lists the models that accept images.
pub fn import_image(state: &AppState, image: &GrayImage) {
    match views::get_model_views(state.get_model_kind()).handle_dropped_image {
        Some(handle_image) => {
            let changes = handle_image(&state.create_view_context(), image);
            state.dispatch_actions(changes.into_iter().map(Into::into).collect());
        }
        None => {
            let supported_kinds =
                ModelKind::ALL.iter().filter(|&&kind| views::get_model_views(kind).handle_dropped_image.is_some());
            let model_names = Text::join_parts(supported_kinds.map(|kind| kind.get_display_name()), t!("list.or"));
            state.show_error(&Error::new(t!("open.no_pictures", model_names = model_names)));
        }
    }
}
