//! Runs Butane and butane-rs in turns on the same inputs, and checks that they write the same bytes.
//!
//! `cargo bench -p butane-rs-cli -- BUTANE [SMALL_CONFIG [LINT_PATH...]]`

use std::error::Error;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OURS: &str = env!("CARGO_BIN_EXE_butane-rs");
const FCOS: &str = "variant: fcos\nversion: 1.6.0\nstorage:\n";
const OPENSHIFT: &str = "variant: openshift\nversion: 4.18.0\n\
    metadata: {name: 99-bench, labels: {machineconfiguration.openshift.io/role: worker}}\nstorage:\n";

fn main() -> Result<()> {
    let mut args = std::env::args_os().skip(1).filter(|arg| arg != "--bench").map(std::path::absolute);
    let butane = args.next().ok_or("give the absolute path of a Butane binary")??;
    let small = args.next().transpose()?.unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/chrony.bu"));
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();
    let (inline, links) = (inline_files(scratch, 10_000)?, files_and_links(scratch, 10_000)?);

    println!("| input | Butane | butane-rs | times faster | share of the memory |\n|---|---|---|---|---|");
    for (name, input, rounds) in [
        ("a small config", &small, 201),
        ("a MachineConfig of 10,000 eight-line inline files", &inline, 5),
        ("a tree of 100 text files, 20 MB", &tree(scratch)?, 5),
        ("10,000 files and 10,000 links", &links, 5),
    ] {
        let [theirs, ours] = in_turns(rounds, [(butane.as_os_str(), input), (OURS.as_ref(), input)], scratch)?;
        if !Command::new("cmp").args(["0.out", "1.out"]).current_dir(scratch).status()?.success() {
            return Err(format!("the outputs for {name} differ").into());
        }
        println!(
            "| {name} | {theirs} | {ours} | {:.1} | {:.2} |",
            theirs.seconds / ours.seconds,
            ours.mib / theirs.mib
        );
    }
    for (name, input, larger) in [
        ("inline files", &inline, inline_files(scratch, 100_000)?),
        ("files and links", &links, files_and_links(scratch, 100_000)?),
    ] {
        let [once, tenfold] = in_turns(5, [(OURS.as_ref(), input), (OURS.as_ref(), &larger)], scratch)?;
        println!("\nTen times the {name}: {tenfold}, {:.1} times the time.", tenfold.seconds / once.seconds);
    }
    let lint_paths: Vec<PathBuf> = args.collect::<std::io::Result<_>>()?;
    if !lint_paths.is_empty() {
        let runs =
            (0..5).map(|_| measure(Command::new(OURS).arg("lint").args(&lint_paths).stdout(Stdio::null()), &[0, 1]));
        println!("\nLint: {}.", median(runs.collect::<Result<_>>()?));
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mib: f64,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1} ms, {:.0} MiB", self.seconds * 1e3, self.mib)
    }
}

fn measure(command: &mut Command, expected_codes: &[i32]) -> Result<Cost> {
    let start = Instant::now();
    let ended = command.spawn()?.wait4()?;
    if !ended.status.code().is_some_and(|code| expected_codes.contains(&code)) {
        return Err(format!("{command:?} ended with {}", ended.status).into());
    }
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), mib: ended.rusage.maxrss as f64 / f64::from(1 << 20) })
}

fn median(mut runs: Vec<Cost>) -> Cost {
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    runs[runs.len() / 2]
}

/// The median cost of each program on its input. The outputs are left in `0.out` and `1.out`.
fn in_turns(rounds: usize, jobs: [(&OsStr, &PathBuf); 2], scratch: &Path) -> Result<[Cost; 2]> {
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for (side, (program, input)) in jobs.iter().enumerate() {
            let output = File::create(scratch.join(format!("{side}.out")))?;
            costs[side].push(measure(Command::new(program).arg("-d").arg(scratch).arg(input).stdout(output), &[0])?);
        }
    }
    Ok(costs.map(median))
}

/// Written as it is made: a child's peak memory starts from that of this process.
fn write(path: PathBuf, pieces: impl IntoIterator<Item = String>) -> Result<PathBuf> {
    let mut file = BufWriter::new(File::create(&path)?);
    pieces.into_iter().try_for_each(|piece| file.write_all(piece.as_bytes()))?;
    file.flush()?;
    Ok(path)
}

/// A line like those of config files, which gzip shortens to about a third.
fn line(random: &mut fastrand::Rng) -> String {
    const WORDS: [&str; 16] = [
        "listen",
        "server",
        "timeout",
        "enabled",
        "true",
        "/var/lib",
        "/etc/pki",
        "cluster",
        "node",
        "=",
        "#",
        "max",
        "example.com",
        "retry",
        "level",
        "default",
    ];
    let words: Vec<&str> = (0..random.usize(3..8)).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
    format!("{} {}\n", words.join(" "), random.u16(..))
}

fn inline_files(scratch: &Path, count: usize) -> Result<PathBuf> {
    let mut random = fastrand::Rng::with_seed(1);
    let files = (0..count).map(|number| {
        let lines: String = (0..8).map(|_| format!("          {}", line(&mut random))).collect();
        format!("    - path: /etc/bench/{number}.conf\n      mode: 0644\n      contents:\n        inline: |\n{lines}")
    });
    write(scratch.join(format!("inline-{count}.bu")), [format!("{OPENSHIFT}  files:\n")].into_iter().chain(files))
}

fn files_and_links(scratch: &Path, count: usize) -> Result<PathBuf> {
    let files = (0..count).map(|number| format!("    - path: /etc/files/{number}\n"));
    let links =
        (0..count).map(|number| format!("    - path: /etc/links/{number}\n      target: /etc/files/{number}\n"));
    let pieces = [format!("{FCOS}  files:\n")].into_iter().chain(files).chain(["  links:\n".to_owned()]).chain(links);
    write(scratch.join(format!("links-{count}.bu")), pieces)
}

fn tree(scratch: &Path) -> Result<PathBuf> {
    let mut random = fastrand::Rng::with_seed(1);
    fs::create_dir(scratch.join("tree"))?;
    for number in 0..100 {
        let mut text = String::new();
        while text.len() < 200_000 {
            text += &line(&mut random);
        }
        fs::write(scratch.join(format!("tree/{number}.txt")), text)?;
    }
    write(scratch.join("tree.bu"), [format!("{FCOS}  trees:\n    - local: tree\n")])
}
