//! What is known of a sweep's runs.

/// The name and value of each thing that was measured in a run.
pub type Measures = Vec<(String, f64)>;

/// A parameter that is varied.
#[derive(Clone, Debug)]
pub struct VariedParameter {
    /// Its name.
    pub name: String,
    /// The values that are tried.
    pub values: Vec<String>,
}

/// A sweep, done or not.
#[derive(Clone, Debug)]
pub struct Results<'a> {
    /// The scenario's name.
    pub name: &'a str,
    /// From the one that changes most slowly among the runs.
    pub varied: &'a [VariedParameter],
    /// All seeds of the first combination of values, then all of the second, and so on. There is at least one.
    pub runs: Vec<Run<'a>>,
}

/// One run of a sweep.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    /// The name and value of each parameter that is varied.
    pub settings: &'a [(String, String)],
    /// Its seed.
    pub seed: u64,
    /// Its measures, or why it failed; `None` if it has not been done.
    pub outcome: Option<&'a Result<Measures, String>>,
}

impl<'a> Run<'a> {
    /// None, unless it has succeeded.
    pub(super) fn measures(&self) -> &'a [(String, f64)] {
        match self.outcome {
            Some(Ok(measures)) => measures,
            _ => &[],
        }
    }

    /// A run that counted an event, but never with some kind of target, had 0 of those.
    pub(super) fn value(&self, measure: &str) -> Option<f64> {
        let find = |wanted: &str| self.measures().iter().find(|(name, _)| name == wanted).map(|(_, value)| *value);
        find(measure).or_else(|| event_of(measure).and_then(find).map(|_| 0.0))
    }
}

/// The name of the measure that counts an event only where its target is of one kind.
pub fn count_by_target(event: &str, kind: &str) -> String {
    format!("{event}:{kind}")
}

/// The event in a name that [`count_by_target`] gave.
pub(super) fn event_of(measure: &str) -> Option<&str> {
    measure.rsplit_once(':').map(|(event, _)| event)
}
