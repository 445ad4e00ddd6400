//! The parameters that a scenario declares, and the values that a run gives them.

use super::document::Node;
use super::fields;
use mindseye_mind::Value;
use mindseye_types::{Invalid, check};

/// A setting of a scenario that a run may override.
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    help: String,
    choices: Vec<String>,
    pub(super) value: Value,
}

impl Parameter {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its author says of it.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// The values that it can take; none for one that takes any number or text.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    /// Its value in this scenario, as `--set` would take it.
    pub fn value(&self) -> String {
        self.value.to_string()
    }
}

impl fields::Parameter {
    /// The problem, if `value` is outside what was declared.
    fn refuses(&self, value: &Value) -> Option<String> {
        let number = if let Value::Number(number) = value { Some(*number) } else { None };
        if let Some(choices) =
            self.choices.as_ref().filter(|choices| !choices.iter().any(|choice| choice.is_like(value)))
        {
            let choices: Vec<String> = choices.iter().map(Value::to_string).collect();
            return Some(format!(
                "is `{value}`; {}",
                check::suggestion(&value.to_string(), choices.iter().map(String::as_str))
            ));
        }
        let too_low = self.least.filter(|least| number.is_none_or(|number| number < *least));
        let too_high = self.most.filter(|most| number.is_none_or(|number| number > *most));
        let bound = too_low.map(|least| format!("at least {least}")).or(too_high.map(|most| format!("at most {most}")));
        bound.map(|bound| format!("must be {bound}, but is {value}"))
    }

    /// Reads text as the type of the default.
    fn parse(&self, text: &str) -> Result<Value, String> {
        let is_choice = |choice: &&Value| check::same(&choice.to_string(), text);
        let value = match self.default {
            Value::Flag(_) => text
                .to_lowercase()
                .parse()
                .map(Value::Flag)
                .map_err(|_| format!("must be true or false, but is `{text}`"))?,
            Value::Number(_) => {
                (text.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number))
                    .ok_or_else(|| format!("must be a finite number, but is `{text}`"))?
            }
            Value::Text(_) => {
                self.choices.iter().flatten().find(is_choice).cloned().unwrap_or(Value::Text(text.into()))
            }
        };
        self.refuses(&value).map_or(Ok(value), Err)
    }
}

/// The declarations, in the order of the file.
pub fn declared(root: &Node) -> Result<Vec<(String, fields::Parameter)>, Invalid> {
    let Some(table) = root.get("parameters") else { return Ok(Vec::new()) };
    let mut declared: std::collections::BTreeMap<String, fields::Parameter> = table.read("parameters")?;
    let in_order: Vec<_> = table.entries().iter().filter_map(|(name, _)| declared.remove_entry(name)).collect();
    match in_order.iter().find_map(|(name, parameter)| Some((name, parameter.refuses(&parameter.default)?))) {
        Some((name, problem)) => Err(Invalid::new(format!("parameters.{name}.default"), problem)),
        None => Ok(in_order),
    }
}

pub fn settle(
    declared: Vec<(String, fields::Parameter)>,
    settings: &[(&str, &str)],
) -> Result<Vec<Parameter>, Invalid> {
    for (index, (name, _)) in settings.iter().enumerate() {
        let known = || check::suggestion(name, declared.iter().map(|(name, _)| name.as_str()));
        if !declared.iter().any(|(own, _)| check::same(own, name)) {
            return Err(Invalid::new(*name, format!("is no parameter of this scenario; {}", known())));
        }
        check::that(!settings[..index].iter().any(|(earlier, _)| check::same(earlier, name)), name, "is set twice")?;
    }
    let settle = |(name, declared): (String, fields::Parameter)| {
        let given =
            settings.iter().find(|(own, _)| check::same(own, &name)).map(|(_, text)| declared.parse(text.trim()));
        let flags = matches!(declared.default, Value::Flag(_)).then(|| [true, false].map(Value::Flag).into());
        let choices = declared.choices.or(flags).iter().flatten().map(Value::to_string).collect();
        let value = given.transpose().map_err(|problem| Invalid::new(&name, problem))?.unwrap_or(declared.default);
        Ok(Parameter { name, help: declared.help, choices, value })
    };
    declared.into_iter().map(settle).collect()
}
