//! The `flinders` command.

/// It keeps freed memory and asks for large pages. With the system's, page faults take a third of a short job.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    flinders_cli::main(std::env::args_os().collect()).into()
}
