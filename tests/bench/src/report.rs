//! Printing figures, and holding them against their targets.

use std::process::ExitCode;

#[derive(Default)]
pub struct Report {
    missed: Vec<String>,
}

impl Report {
    pub fn table(
        &self,
        title: &str,
        unit: &str,
        figures: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    ) {
        println!("\n{title}");
        for (name, figure) in figures {
            println!("  {:<44}{figure:>10.2} {unit}", name.as_ref());
        }
    }

    /// Prints a figure that has no target.
    pub fn note(&self, what: &str, figure: f64) {
        println!("         {what}: {figure:.2}");
    }

    pub fn at_most(&mut self, what: &str, figure: f64, target: f64) {
        self.judge(format!("{what}: {figure:.2}, target at most {target}"), figure <= target);
    }

    /// Fails above `ceiling`, so that a figure which has not reached its target at least cannot grow.
    pub fn approaching(&mut self, what: &str, figure: f64, target: f64, ceiling: f64) {
        if figure > target {
            println!("  MISSED {what}: {figure:.2}, target at most {target}");
        }
        self.judge(format!("{what}: {figure:.2}, ceiling {ceiling}"), figure <= ceiling);
    }

    pub fn at_least(&mut self, what: &str, figure: f64, target: f64) {
        self.judge(format!("{what}: {figure:.2}, target at least {target}"), figure >= target);
    }

    fn judge(&mut self, line: String, is_met: bool) {
        println!("  {} {line}", if is_met { "met   " } else { "MISSED" });
        self.missed.extend((!is_met).then_some(line));
    }

    pub fn finish(self) -> ExitCode {
        println!("\n{} targets missed", self.missed.len());
        self.missed.iter().for_each(|line| println!("  {line}"));
        if self.missed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
