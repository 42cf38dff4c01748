//! Runs the example and looks at its picture.

use std::path::Path;
use std::process::Command;

#[test]
fn the_marble_is_striped_and_lit_from_the_top_left() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("marble.png");
    assert!(Command::new(env!("CARGO_BIN_EXE_marble")).arg(&path).status().unwrap().success());
    let picture = image::open(path).unwrap().into_rgb8();

    // The sphere's outline has a radius of 256 * tan( asin( 1 / 4 ) ) / tan( 0.3 ) = 213.7 pixels.
    assert_eq!(picture[(256 - 216, 256)].0, [0, 0, 0]);
    assert_ne!(picture[(256 - 211, 256)].0, [0, 0, 0]);

    // The patch covers half of the blue with orange.
    let count = |is: fn([u8; 3]) -> bool| picture.pixels().filter(|pixel| is(pixel.0)).count() as f64;
    let (orange, blue) = (count(|[red, _, blue]| red > blue), count(|[red, _, blue]| red < blue));
    assert!((0.45..0.55).contains(&(orange / (orange + blue))), "{orange} orange and {blue} blue pixels");

    let brightest = picture.enumerate_pixels().max_by_key(|(.., pixel)| pixel.0.into_iter().min()).unwrap();
    assert!(brightest.0 < 256 && brightest.1 < 256, "the highlight is at {brightest:?}");
}
