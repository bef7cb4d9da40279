//! A finished picture, and its files.

use std::path::Path;
use std::sync::LazyLock;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree, fontdb::Database};
use strictest_base::{Error, Result, extension, write_atomically};

/// A figure of the usual width prints at 300 dots per inch across a page.
const PNG_ZOOM: f32 = 2.5;

/// One font is built in, so that text shows on any machine. The system's supply other scripts.
static FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut fonts = Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        fonts.load_system_fonts();
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts
    })
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    pub svg: String,
}

impl Figure {
    pub fn png(&self) -> Result<Vec<u8>> {
        let resolvers = Resolvers { font: &*FONTS, ..Default::default() };
        let tree =
            Tree::from_str(&self.svg, &Options::default(), &resolvers).map_err(Error::input)?;
        let size = tree.size().to_int_size().scale_by(PNG_ZOOM);
        let mut pixels = (size.and_then(|size| Pixmap::new(size.width(), size.height())))
            .ok_or_else(|| Error::input("the figure is too large for a PNG"))?;
        resvg::render(&tree, Transform::from_scale(PNG_ZOOM, PNG_ZOOM), &mut pixels.as_mut());
        pixels.encode_png().map_err(Error::input)
    }

    /// Refuses a name that ends in neither `.svg` nor `.png`.
    pub fn check_name(path: &Path) -> Result<()> {
        if ["svg", "png"].contains(&extension(path).as_str()) {
            return Ok(());
        }
        Err(Error::usage(format!("a figure's name ends in .svg or .png, unlike {path:?}")))
    }

    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_name(path)?;
        let png = (extension(path) == "png").then(|| self.png()).transpose()?;
        write_atomically(path, |out| {
            Ok(out.write_all(png.as_deref().unwrap_or(self.svg.as_bytes()))?)
        })
    }
}
