//! Prints what a card's compiler makes of every kernel, without a card, and fails if one is over its budget.
//!
//! ```sh
//! cargo run -p mindseye-shaders --example registers [FOLDER]
//! ```
//!
//! It needs Mesa's RADV driver, which is in Debian's `mesa-vulkan-drivers`. The assembly goes to `FOLDER`, if given.

mod budgets;
mod radv;
mod spirv;

use mindseye_shaders::kernels::{self, Kernel};
use radv::{Compiled, Compiler};
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

/// RDNA 2 and RDNA 3: the Radeon RX 6800 and RX 7900.
const FAMILIES: [&str; 2] = ["navi21", "gfx1100"];

fn main() -> ExitCode {
    let problems = survey().unwrap_or_else(|error| vec![error.to_string()]);
    for problem in &problems {
        eprintln!("error: {problem}");
    }
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints the table, and gives what is over budget.
fn survey() -> Result<Vec<String>, Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).map(PathBuf::from);
    let mut problems = Vec::new();
    println!("{:<24} {:<8} registers spills waves instructions", "kernel", "chip");
    for family in FAMILIES {
        let compiler = Compiler::open(family)
            .map_err(|error| format!("RADV did not open for {family}: {error}; install `mesa-vulkan-drivers`"))?;
        for kernel in kernels::compiled() {
            let label = kernel.label();
            let compiled = compile(&compiler, &kernel).map_err(|error| format!("{label} on {family}: {error}"))?;
            let Compiled { registers, spills, waves, instructions, assembly } = &compiled;
            println!("{label:<24} {family:<8} {registers:>9} {spills:>6} {waves:>5} {instructions:>12}");
            problems
                .extend(budgets::check(&label, &compiled).iter().map(|excess| format!("{label} on {family} {excess}")));
            if let Some(folder) = &folder {
                let path = folder.join(format!("{label}.{family}.s"));
                let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, assembly));
                written.map_err(|error| format!("{}: {error}", path.display()))?;
            }
        }
    }
    Ok(problems)
}

fn compile(compiler: &Compiler, kernel: &Kernel) -> Result<Compiled, Box<dyn Error>> {
    compiler.compile(&spirv::translate(&kernel.source(), kernel.needs_zeroed_memory())?)
}
