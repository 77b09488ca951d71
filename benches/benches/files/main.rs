//! Loading files, in turns with Python's readers. The argument `tracks` or `root` picks one part.

mod events;
mod tracks;
mod turns;

fn main() {
    let (flags, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    let is_wanted = |part: &str| filters.is_empty() || filters.iter().any(|one| part.contains(one));
    // `cargo test --benches` runs each benchmark once, unoptimised.
    let is_bench = flags.iter().any(|flag| flag == "--bench");
    let (rows, rounds) = if is_bench { (1_000_000, 15) } else { (1_000, 1) };
    let Some(mut peer) = turns::Peer::start() else { return };
    let folder = tempfile::tempdir().expect("a temporary folder");
    if is_wanted("tracks") {
        tracks::compare(&mut peer, folder.path(), rows, rounds);
    }
    if is_wanted("root") {
        events::compare(&mut peer, folder.path(), rows, rounds);
    }
    peer.end();
}
