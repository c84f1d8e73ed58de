/// `compile` is mostly small allocations. The hook keeps the system's allocator, which starts sooner.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    nunchi::main()
}
