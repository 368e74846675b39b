//! The hot paths that need no display. Run them with `scripts/bench criterion`.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use glass::{DiffMode, DiffOptions, Frame, ImageFormat, Selector};
use glass_benches::{Change, Result, twin_buffers, window};

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let frame = window(1920, 1080)?;
    diffs(&mut criterion, &frame)?;
    pictures(&mut criterion, &frame)?;
    png_encoders(&mut criterion)?;
    selectors(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}

fn diffs(criterion: &mut Criterion, frame: &Frame) -> Result<()> {
    let mut group = criterion.benchmark_group("diff");
    let [left, right] = twin_buffers(frame);
    group.bench_function("memcmp", |b| b.iter(|| black_box(&left) == black_box(&right)));
    for (name, change) in Change::ALL {
        let other = change.apply(frame)?;
        for mode in [DiffMode::Exact, DiffMode::Perceptual] {
            let options = DiffOptions::new().mode(mode);
            let diff = || frame.diff(&other, &options);
            diff()?;
            group.bench_function(format!("{name}/{mode:?}"), |b| b.iter(diff));
        }
    }
    Ok(())
}

fn pictures(criterion: &mut Criterion, frame: &Frame) -> Result<()> {
    for format in [ImageFormat::Png, ImageFormat::Webp, ImageFormat::Jpeg] {
        let file = frame.encode(format)?;
        Frame::decode(&file)?;
        criterion
            .bench_function(&format!("encode/{format:?}"), |b| b.iter(|| frame.encode(format)));
        criterion
            .bench_function(&format!("decode/{format:?}"), |b| b.iter(|| Frame::decode(&file)));
    }
    criterion.bench_function("shrink", |b| b.iter(|| frame.shrink_to(1568)));
    Ok(())
}

/// glass's own compression beside the `png` crate's fastest, on real screenshots.
fn png_encoders(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group("png");
    for (name, file) in [
        ("widget-factory", &include_bytes!("screenshots/widget-factory.png")[..]),
        ("dashboard", include_bytes!("../docs/dashboard.png")),
    ] {
        let frame = Frame::decode(file)?;
        let own = || frame.encode(ImageFormat::Png);
        println!("png/{name}/glass writes {} bytes", own()?.len());
        group.bench_function(format!("{name}/glass"), |b| b.iter(own));
        for filter in [png::Filter::Up, png::Filter::Paeth] {
            let library = || encode_with_crate(&frame, filter);
            println!("png/{name}/{filter:?} writes {} bytes", library()?.len());
            group.bench_function(format!("{name}/{filter:?}"), |b| b.iter(library));
        }
    }
    Ok(())
}

fn encode_with_crate(frame: &Frame, filter: png::Filter) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, frame.width(), frame.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fastest);
    encoder.set_filter(filter);
    encoder.write_header()?.write_image_data(&frame.to_rgb())?;
    Ok(file)
}

fn selectors(criterion: &mut Criterion) -> Result<()> {
    let text = r#"dialog ~"settings" >> row [has=(cell "Ada")] >> checkbox [!checked] [nth=0]"#;
    let parse = || black_box(text).parse::<Selector>();
    parse()?;
    criterion.bench_function("selector/parse", |b| b.iter(parse));
    Ok(())
}
