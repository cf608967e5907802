//! Pictures of images and of tensors.

use cxr_imaging::{ChannelOrder, DisplayWindow, Picture, Recipe, Target, TensorLayout, ValueRange, prepare};

use crate::files::image;

fn rgb(picture: &Picture) -> Vec<i32> {
    picture.rgba.chunks(4).flat_map(|pixel| &pixel[..3]).map(|&level| level.into()).collect()
}

#[test]
fn a_tensor_is_shown_as_the_image_that_it_holds() {
    let image = image("rgb.png");
    for (layout, channel_order) in
        [(TensorLayout::Nchw, ChannelOrder::Bgr), (TensorLayout::Nhwc, ChannelOrder::Rgb)]
    {
        let recipe =
            Recipe { width: 22, height: 17, layout, channel_order, ..Recipe::built_in("imagenet").unwrap() };
        let picture = prepare(&image, &recipe, &Target::default()).unwrap().picture();
        assert_eq!((picture.width, picture.height, rgb(&picture)), (22, 17, image.stored().values));
    }
}

#[test]
fn a_picture_is_in_the_window_that_the_file_asks_for() {
    let scale = ValueRange { black: 0.0, white: 255.0 };
    let recipe = Recipe { width: 22, height: 17, layout: TensorLayout::Nhwc, scale, ..Recipe::default() };
    for name in ["rgb.png", "window.dcm", "monochrome1.dcm", "voi-lut.dcm"] {
        let tensor = prepare(&image(name), &recipe, &Target::default()).unwrap();
        let shown = rgb(&image(name).thumbnail(500));
        assert_eq!(shown.len(), tensor.data.len());
        assert!(
            shown.iter().zip(&tensor.data).all(|(&shown, &level)| (shown - level as i32).abs() <= 1),
            "{name}"
        );
    }
}

#[test]
fn a_wider_window_shows_what_the_file_clips() {
    let display = image("window.dcm").display(500);
    let clipped =
        |picture: Picture| rgb(&picture).into_iter().filter(|level| matches!(level, 0 | 255)).count();
    assert!(clipped(display.picture(None)) > 50);
    assert_eq!(clipped(display.picture(Some(DisplayWindow { level: 0.5, width: 1.1 }))), 0);
}

#[test]
fn a_thumbnail_is_upright_and_in_proportion() {
    for (name, side, expected) in
        [("grey-150x131.png", 30, (30, 26)), ("exif-6.jpg", 99, (17, 22)), ("grey-11x1.png", 2, (2, 1))]
    {
        let picture = image(name).thumbnail(side);
        assert_eq!((picture.width, picture.height), expected, "{name}");
    }
}
