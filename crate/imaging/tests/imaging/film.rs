//! Films on a reader's screen.

use cxr_imaging::{DisplayWindow, Film, Framing, Picture};

use crate::files::image;

fn whole(width: usize, height: usize) -> Framing {
    Framing { width: width as u16, height: height as u16, zoom: 1.0, x: 0.5, y: 0.5 }
}

fn greys(picture: &Picture) -> Vec<i32> {
    picture.rgba.chunks(4).map(|pixel| pixel[0].into()).collect()
}

#[test]
fn one_to_one_a_film_is_the_upright_picture_that_its_file_asks_for() {
    for name in ["grey8.png", "rgb.png", "window.dcm", "monochrome1.dcm", "voi-lut.dcm", "exif-6.jpg"] {
        let film = Film::from(image(name));
        let (width, height) = film.size();
        let part = film.part(whole(width, height)).unwrap();
        assert_eq!(part.image.picture(None), image(name).thumbnail(500), "{name}");
    }
}

#[test]
fn a_zoomed_film_shows_the_stored_pixels_of_the_part_in_view() {
    let stored = image("grey-24x18.png").stored().values;
    let framing = Framing { zoom: 3.0, x: 0.75, y: 0.5, ..whole(8, 6) };
    let picture = Film::from(image("grey-24x18.png")).part(framing).unwrap().image.picture(None);
    let expected: Vec<i32> = stored.chunks(24).skip(6).take(6).flat_map(|row| row[14..22].to_vec()).collect();
    assert_eq!(greys(&picture), expected);
    assert_eq!(greys(&picture.inverted()), expected.iter().map(|grey| 255 - grey).collect::<Vec<_>>());
}

#[test]
fn a_shrunk_film_is_centred_and_loses_no_pixel() {
    let stored = image("grey-24x18.png").stored().values;
    let part = Film::from(image("grey-24x18.png")).part(whole(20, 6)).unwrap();
    let picture = part.image.picture(None);
    assert_eq!((part.left, part.top, picture.width, picture.height), (6, 0, 8, 6));
    for (at, grey) in greys(&picture).into_iter().enumerate() {
        let sum: i32 = (0..9).map(|cell| stored[(at / 8 * 3 + cell / 3) * 24 + at % 8 * 3 + cell % 3]).sum();
        assert_eq!(grey, (sum + 4) / 9);
    }
}

#[test]
fn a_narrow_window_tells_apart_every_one_of_sixteen_bits() {
    let stored = image("grey16.png").stored().values;
    let film = Film::from(image("grey16.png"));
    let part = film.part(whole(film.size().0, film.size().1)).unwrap();
    for (at, &value) in stored.iter().enumerate().step_by(37) {
        // Each stored step is ten of the screen's, and this pixel lies 1.25 steps over the level.
        let window = DisplayWindow { level: (value as f32 - 1.25) / 65_535.0, width: 25.5 / 65_535.0 };
        assert_eq!(greys(&part.image.picture(Some(window)))[at], 140, "{value}");
    }
}

#[test]
fn any_framing_gives_a_part_of_the_screen_or_nothing() {
    let mut random = fastrand::Rng::with_seed(5);
    for name in ["grey-11x1.png", "grey-24x18.png"] {
        let film = Film::from(image(name));
        let odd = [0.0, -1.0, 1e-300, 1e300, f64::NAN, f64::INFINITY];
        for _ in 0..2000 {
            let (width, height) = (random.u16(..40), random.u16(..40));
            let mut number = |most: f64| odd.get(random.usize(..40)).map_or(random.f64() * most, |odd| *odd);
            let framing = Framing { width, height, zoom: number(9.0), x: number(1.2), y: number(1.2) };
            if let Some(part) = film.part(framing) {
                let picture = part.image.picture(None);
                assert!(part.left + picture.width as usize <= width.into(), "{framing:?}");
                assert!(part.top + picture.height as usize <= height.into(), "{framing:?}");
            }
        }
    }
}
