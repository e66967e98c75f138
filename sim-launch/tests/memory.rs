//! Launches that touch no file.

use sim_launch::{Description, Refusal};

#[test]
fn an_image_and_its_buffers_come_from_memory() -> sim_launch::Result<()> {
    let image = Description::from_file("../kernels/slots.ron")?.prepare(&|_| {})?.launches[0].image.to_bytes();
    let mut launch = Description::from_image("slots", &image);
    launch.set_buffer("out", &[7i32; 3])?;
    let error = launch.run().err().expect("`stride` has no value");
    assert!(matches!(error.find(), Some(Refusal::MissingArguments { .. })) && !error.to_string().contains("--"));

    launch.set_argument("stride", "1")?;
    for (expected, fails) in [([1, 7, 7], false), ([1, 7, 8], true)] {
        launch.expect("out", &expected);
        assert_eq!(launch.run()?.failed(), fails);
    }
    assert_eq!(launch.run()?.values::<i32>("out")?, [1, 7, 7]);
    assert!(launch.run()?.values::<f32>("out").is_err() && launch.set_tensor("out", &[2, 2], &[0; 3]).is_err());
    Ok(())
}
