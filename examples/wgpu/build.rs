fn main() -> Result<(), shadergraft::Error> {
    shadergraft::build_script("shaders")
}
