//! The GPU textures of the images in visible figures.

use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::{self, TextureHandle, TextureOptions};

use crate::app::theme::to_color32;
use crate::figure::Image;

/// Textures keyed by image address. Each entry holds an `Arc` of its image, so that the address cannot be reused.
#[derive(Default)]
pub struct TextureCache {
    current_frame_textures: HashMap<usize, (Arc<Image>, TextureHandle)>,
    previous_frame_textures: HashMap<usize, (Arc<Image>, TextureHandle)>,
}

impl TextureCache {
    pub fn get_or_upload_texture(&mut self, ctx: &egui::Context, image: &Arc<Image>) -> egui::TextureId {
        let address = Arc::as_ptr(image).addr();
        let upload_texture = || {
            let pixels =
                egui::ColorImage::new(image.size, image.pixels.iter().map(|&pixel| to_color32(pixel)).collect());
            let options = if image.is_interpolated { TextureOptions::LINEAR } else { TextureOptions::NEAREST };
            (image.clone(), ctx.load_texture("figure", pixels, options))
        };
        let (_, texture) = self
            .current_frame_textures
            .entry(address)
            .or_insert_with(|| self.previous_frame_textures.remove(&address).unwrap_or_else(upload_texture));
        texture.id()
    }

    /// Frees the textures that were not requested since the previous call.
    pub fn evict_unused_textures(&mut self) {
        self.previous_frame_textures = std::mem::take(&mut self.current_frame_textures);
    }
}
