//! The most that each kernel may take on either chip. None may spill.
//!
//! The registers are today's, with Mesa 22.3. The instructions have about a tenth to spare.

use crate::radv::Compiled;

/// Kernels by their labels, their registers, and their instructions.
const BUDGETS: &[(&[&str], u64, u64)] = &[
    (&["cull"], 48, 1450),
    (&["render", "render+motion"], 48, 975),
    (&["render+meshes", "render+meshes+motion"], 72, 1700),
    (&["render+materials"], 132, 5000),
    (&["pool", "pool@32", "pool@16"], 24, 330),
    (&["contrast"], 128, 5050),
    (&["contrast@32", "contrast@16"], 128, 4100),
    (&["smooth_map", "smooth_map@32", "smooth_map@16"], 24, 570),
    (&["ava", "keep_frame", "features"], 16, 95),
    (&["layer0", "layer1", "layer2", "layer3", "layer4", "layer5", "layer6", "layer7", "layer8"], 64, 900),
    (&["place"], 24, 120),
    (&["tally", "tally@32", "tally@16"], 48, 735),
    (&["rank"], 24, 570),
    (&["probe", "probe@32", "probe@16"], 48, 1750),
    (&["probe+meshes", "probe+meshes@32", "probe+meshes@16"], 72, 2450),
    (&["probe+materials", "probe+materials@32", "probe+materials@16"], 132, 5600),
    (&["play"], 96, 5100),
    (&["draw"], 16, 180),
    (&["weigh"], 24, 455),
    (&["refit"], 24, 265),
    (&["flock"], 48, 375),
];

/// Each way in which a kernel is over its budget.
pub fn check(label: &str, compiled: &Compiled) -> Vec<String> {
    let Some(&(_, registers, instructions)) = BUDGETS.iter().find(|(labels, ..)| labels.contains(&label)) else {
        return vec![format!("has no budget in {}", file!())];
    };
    let counts = [
        ("registers", compiled.registers, registers),
        ("spills", compiled.spills, 0),
        ("instructions", compiled.instructions, instructions),
    ];
    let excesses = counts.into_iter().filter(|(_, count, budget)| count > budget);
    excesses.map(|(what, count, budget)| format!("has {count} {what}, and its budget is {budget}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(registers: u64, spills: u64, instructions: u64) -> Compiled {
        Compiled { registers, spills, waves: 8, instructions, assembly: String::new() }
    }

    #[test]
    fn each_excess_and_a_missing_budget_are_named() {
        assert!(check("contrast", &compiled(128, 0, 100)).is_empty());
        assert_eq!(check("contrast", &compiled(129, 0, 100)), ["has 129 registers, and its budget is 128"]);
        assert_eq!(check("contrast", &compiled(128, 1, 100)), ["has 1 spills, and its budget is 0"]);
        assert!(check("contrast", &compiled(128, 0, 9999))[0].starts_with("has 9999 instructions"));
        assert!(check("contrast@8", &compiled(1, 0, 1))[0].starts_with("has no budget"));
    }
}
