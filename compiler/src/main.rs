/// `compile` is mostly small allocations. The hook keeps the system's allocator, which starts sooner.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // It would keep what a pass has freed for a second, while the next pass takes more.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    nunchi::main()
}
