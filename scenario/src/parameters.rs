//! The parameters that a scenario declares, and the values that a run gives them.

use crate::document::{Fault, Node};
use crate::fields::root::Parameter as Declaration;
use mindseye_mind::Value;
use mindseye_types::{Invalid, check};
use mindseye_world::lenient::Entries;

/// A setting of a scenario that a run may override.
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    help: String,
    choices: Vec<String>,
    pub(crate) value: Value,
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

/// A scenario's `[parameters]`.
pub type Declarations = Entries<Declaration>;

/// Reads the declarations, and checks each default against its own limits.
pub fn declared(root: &Node) -> Result<Declarations, Invalid> {
    let Some(table) = root.get("parameters") else { return Ok(Declarations::default()) };
    let declarations: Declarations = table.read("parameters")?;
    for (name, declaration) in declarations.iter() {
        check_value(declaration, &declaration.default)
            .map_err(|problem| Invalid::new(format!("parameters.{name}.default"), problem))?;
    }
    Ok(declarations)
}

/// Gives each parameter the value that `settings` has for it, or else its default.
pub fn settle(declarations: &Declarations, settings: &[(&str, &str)]) -> Result<Vec<Parameter>, Invalid> {
    for (index, (name, _)) in settings.iter().enumerate() {
        if !declarations.keys().any(|known| check::same(known, name)) {
            let suggestion = check::suggestion(name, declarations.keys());
            return Err(Invalid::new(*name, format!("is no parameter of this scenario; {suggestion}")));
        }
        check::that(!settings[..index].iter().any(|(earlier, _)| check::same(earlier, name)), name, "is set twice")?;
    }

    let mut parameters = Vec::new();
    for (name, declaration) in declarations.iter() {
        let value = match settings.iter().find(|(setting, _)| check::same(setting, name)) {
            Some((_, text)) => parse_value(declaration, text.trim()).map_err(|problem| Invalid::new(name, problem))?,
            None => declaration.default.clone(),
        };
        let choices = match (&declaration.choices, &declaration.default) {
            (Some(choices), _) => choices.iter().map(Value::to_string).collect(),
            (None, Value::Flag(_)) => vec!["true".into(), "false".into()],
            (None, _) => Vec::new(),
        };
        parameters.push(Parameter { name: name.into(), help: declaration.help.clone(), choices, value });
    }
    Ok(parameters)
}

/// Replaces all formulas by their values: first those of `[derived]`, each of which the later ones can name, and then the rest.
pub fn evaluate_formulas(root: &mut Node, parameters: &[Parameter]) -> Result<(), Fault> {
    let mut known = parameters.to_vec();
    for (name, node) in root.get_mut("derived").into_iter().flat_map(Node::entries_mut) {
        let offset = node.offset;
        let fault = |error: Invalid| Fault { offset, cause: error.to_string() };
        let field = format!("derived.{name}");
        check::that(look_up(&known, name).is_err(), &field, "has the name of a parameter").map_err(fault)?;
        node.evaluate_formulas(&|name| look_up(&known, name))?;
        let value = node.read(&field).map_err(fault)?;
        known.push(Parameter { name: name.clone(), help: String::new(), choices: Vec::new(), value });
    }
    let is_done = |key: &str| check::same(key, "parameters") || check::same(key, "derived");
    let mut others = root.entries_mut().iter_mut().filter(|(key, _)| !is_done(key));
    others.try_for_each(|(_, node)| node.evaluate_formulas(&|name| look_up(&known, name)))
}

/// The value of the parameter that a formula names.
pub fn look_up(parameters: &[Parameter], name: &str) -> Result<Value, String> {
    match parameters.iter().find(|parameter| check::same(&parameter.name, name)) {
        Some(parameter) => Ok(parameter.value.clone()),
        None => Err(format!(
            "`{name}` is no parameter; {}",
            check::suggestion(name, parameters.iter().map(Parameter::name))
        )),
    }
}

/// Reads text as the type of the default.
fn parse_value(declaration: &Declaration, text: &str) -> Result<Value, String> {
    let value = match declaration.default {
        Value::Flag(_) => match text.to_lowercase().parse() {
            Ok(flag) => Value::Flag(flag),
            Err(_) => return Err(format!("must be true or false, but is `{text}`")),
        },
        Value::Number(_) => match text.replace('_', "").parse::<f64>() {
            Ok(number) if number.is_finite() => Value::Number(number),
            _ => return Err(format!("must be a finite number, but is `{text}`")),
        },
        Value::Text(_) => {
            let choice = declaration.choices.iter().flatten().find(|choice| check::same(&choice.to_string(), text));
            choice.cloned().unwrap_or_else(|| Value::Text(text.into()))
        }
    };
    check_value(declaration, &value)?;
    Ok(value)
}

/// Refuses a value outside the declared choices or bounds. Only a number can be within bounds.
fn check_value(declaration: &Declaration, value: &Value) -> Result<(), String> {
    if let Some(choices) = &declaration.choices
        && !choices.iter().any(|choice| choice.is_like(value))
    {
        let choices: Vec<String> = choices.iter().map(Value::to_string).collect();
        let suggestion = check::suggestion(&value.to_string(), choices.iter().map(String::as_str));
        return Err(format!("is `{value}`; {suggestion}"));
    }
    if let Some(min) = declaration.least
        && !matches!(value, Value::Number(number) if *number >= min)
    {
        return Err(format!("must be at least {min}, but is {value}"));
    }
    if let Some(max) = declaration.most
        && !matches!(value, Value::Number(number) if *number <= max)
    {
        return Err(format!("must be at most {max}, but is {value}"));
    }
    Ok(())
}
