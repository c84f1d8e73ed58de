fn main() {
    nunchi_runtime::hook::main();
}
