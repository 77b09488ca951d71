//! Short programs that show `soa-core`, one idea each. They are in `examples/`.
