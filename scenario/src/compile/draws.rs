//! The keys that may be drawn, compiled.

use super::names::{Scope, Subject};
use crate::distribution::{Distribution, Family};
use crate::draws::{Draw, Draws, Origin, TraitDraw};
use crate::fields::drawn::{self, Drawn};
use mindseye_mind::{Amount, Value};
use mindseye_types::{Invalid, Traits, check};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// What a key can take.
type Limits = RangeInclusive<f32>;

/// Collects the draws of one kind.
pub struct DrawBuilder<'a> {
    scope: Scope<'a>,
    draws: Draws,
}

impl<'a> DrawBuilder<'a> {
    /// It starts with the kind's traits, since formulas read those.
    pub fn new(scope: Scope<'a>, traits: &BTreeMap<String, Drawn>) -> Result<Self, Invalid> {
        let mut draws = Draws::default();
        for (name, drawn) in traits {
            let field = format!("traits.{name}");
            let limits = 0.0..=1.0;
            let distribution = match drawn {
                Drawn::Number(number) => uniform(&field, [*number; 2], &limits)?,
                Drawn::Range(range) => uniform(&field, *range, &limits)?,
                Drawn::Distribution(table) => distribution(&field, table, &limits)?,
                Drawn::Formula(_) => {
                    return Err(Invalid::new(field, "cannot be a formula, since formulas read traits"));
                }
            };
            let index = scope.vocabulary.traits.binary_search(name).expect("it lists all kinds' traits");
            draws.traits.push(TraitDraw { index, field, distribution });
        }
        Ok(Self { scope, draws })
    }

    /// A key of the kind itself.
    pub fn amount(&mut self, key: &str, drawn: &Drawn, limits: Limits) -> Result<Amount, Invalid> {
        self.add(key.into(), key, drawn, limits)
    }

    /// A key of the goal that is written at `path`. Errors name only the key.
    pub fn goal_amount(&mut self, path: &str, key: &str, drawn: &Drawn, limits: Limits) -> Result<Amount, Invalid> {
        self.add(format!("{path}.{key}"), key, drawn, limits)
    }

    fn add(&mut self, field: String, key: &str, drawn: &Drawn, limits: Limits) -> Result<Amount, Invalid> {
        // A named plan is compiled again wherever it is used.
        if let Some(index) = self.draws.values.iter().position(|draw| draw.field == field) {
            return Ok(Amount::Drawn(index));
        }
        let origin = match drawn {
            Drawn::Number(number) => return check_within(key, *number, &limits).map(|()| Amount::Fixed(*number)),
            Drawn::Range(range) => Origin::Distribution(uniform(key, *range, &limits)?),
            Drawn::Distribution(table) => Origin::Distribution(distribution(key, table, &limits)?),
            Drawn::Formula(text) => {
                let formula = self.scope.quantity(key, &Value::Text(text.clone()), Subject::Agent)?;
                let problem = format_args!(
                    "has `{text}`, which changes during a run; it is worked out once, from traits, attributes and parameters"
                );
                check::that(formula.is_lifelong(), key, problem)?;
                Origin::Formula(formula, text.clone())
            }
        };
        self.draws.values.push(Draw { field, offset: 0, limits, origin });
        Ok(Amount::Drawn(self.draws.values.len() - 1))
    }

    /// Gives the radius that stands for the kind as a whole: the mean, or the formula's value for the mean traits.
    pub fn radius(&mut self, drawn: &Drawn) -> Result<f32, Invalid> {
        // The shape checks a plain number.
        if let Drawn::Number(radius) = drawn {
            return Ok(*radius);
        }
        let index = self.draws.values.len();
        self.amount("radius", drawn, 1e-6..=check::LARGEST)?;
        self.draws.radius = Some(index);
        let draw = &self.draws.values[index];
        Ok(match &draw.origin {
            Origin::Distribution(distribution) => distribution.mean(),
            // A kind that is only inherited from may lack the traits, and so have no value.
            Origin::Formula(formula, _) => {
                formula.value_for(self.mean_traits()).max(*draw.limits.start()).min(*draw.limits.end())
            }
        })
    }

    fn mean_traits(&self) -> Traits {
        let mut traits = Traits::default();
        for draw in &self.draws.traits {
            traits.set(draw.index, draw.distribution.mean());
        }
        traits
    }

    /// The draws, and the index and range of each trait that is drawn with the thing's place instead.
    ///
    /// Those are the uniform traits of a kind without formulas: stored runs rely on the stream that they come from.
    pub fn finish(mut self) -> (Draws, Vec<(usize, [f32; 2])>) {
        let has_formulas = self.draws.values.iter().any(|draw| draw.formula().is_some());
        let is_late = |draw: &mut TraitDraw| !has_formulas && matches!(draw.distribution.family, Family::Uniform);
        let late = self.draws.traits.extract_if(.., is_late);
        let ranges = late.map(|draw| (draw.index, [draw.distribution.min, draw.distribution.max])).collect();
        (self.draws, ranges)
    }
}

fn check_within(field: &str, value: f32, limits: &Limits) -> Result<(), Invalid> {
    // A time has no upper limit that is worth a mention.
    if *limits == (0.0..=check::LARGEST) {
        return check::not_negative(field, value);
    }
    check::between(field, value, *limits.start(), *limits.end())
}

fn uniform(field: &str, [min, max]: [f32; 2], limits: &Limits) -> Result<Distribution, Invalid> {
    check_within(field, min, limits)?;
    check_within(field, max, limits)?;
    check::that(min <= max, field, format_args!("must be [min, max], but {min} is above {max}"))?;
    Ok(Distribution { family: Family::Uniform, min, max })
}

fn distribution(field: &str, table: &drawn::Distribution, limits: &Limits) -> Result<Distribution, Invalid> {
    let (key, [mean, deviation]) = match (table.normal, table.log_normal) {
        (Some(moments), None) => ("normal", moments),
        (None, Some(moments)) => ("log_normal", moments),
        _ => return Err(Invalid::new(field, "must have either `normal` or `log_normal`; a range is [min, max]")),
    };
    let min = table.min.unwrap_or(*limits.start());
    let max = table.max.unwrap_or(*limits.end());
    check_within(&format!("{field}.min"), min, limits)?;
    check_within(&format!("{field}.max"), max, &(min..=*limits.end()))?;

    let field = format!("{field}.{key}");
    let problem = format_args!("must have a mean from {min} to {max}, but has {mean}");
    check::that((min..=max).contains(&mean), &field, problem)?;
    check::that(deviation >= 0.0, &field, format_args!("has the negative standard deviation {deviation}"))?;
    if table.normal.is_some() {
        return Ok(Distribution { family: Family::Normal { mean, deviation }, min, max });
    }
    check::that(mean > 0.0, &field, "must have a mean above 0; it is that of the value, not of its logarithm")?;
    Ok(Distribution { family: Family::LogNormal { mean, deviation }, min, max })
}
