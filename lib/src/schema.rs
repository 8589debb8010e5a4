//! JSON Schemas (draft 7) of Butane configs, for editors. They know keys and types; translation checks the rest.
//!
//! ```
//! let schema = butane_rs::schema::of(butane_rs::Spec::openshift(4, 18)?);
//! assert!(schema.contains("\"kernel_type\"") && !schema.contains("\"links\""));
//! # Ok::<(), butane_rs::SpecError>(())
//! ```

use serde_json::{Map, Value, json};

use crate::diagnostic::At;
use crate::model::{Field, Model, Shape};
use crate::spec::FieldRules;
use crate::{Config, Spec, Variant};

/// A placeholder can stand for any scalar.
const PLACEHOLDER: &str = r"\$\{\{|REPLACE_WITH_";

/// The schema of one spec, without the fields that it forbids.
pub fn of(spec: Spec) -> String {
    let mut definitions = Definitions::default();
    let config = definitions.config(spec);
    definitions.finish(&format!("Butane config, {spec}"), config)
}

/// One schema for every spec, which selects by a config's `variant` and `version`.
pub fn of_any_spec() -> String {
    let mut definitions = Definitions::default();
    let when = |keys: Value, then: Value| {
        let required: Vec<&String> = keys.as_object().into_iter().flat_map(Map::keys).collect();
        json!({"if": {"properties": keys, "required": required}, "then": then})
    };
    let mut cases = Vec::new();
    for variant in Variant::ALL {
        let versions: Vec<_> = Spec::of(variant).map(Spec::version).collect();
        cases
            .push(when(json!({"variant": {"const": variant}}), json!({"properties": {"version": {"enum": versions}}})));
    }
    for spec in Spec::all() {
        let keys = json!({"variant": {"const": spec.variant()}, "version": {"const": spec.version()}});
        cases.push(when(keys, definitions.config(spec)));
    }
    let properties = json!({"variant": {"enum": Variant::ALL}, "version": {"type": "string"}});
    let root = json!({"type": "object", "required": ["variant", "version"], "properties": properties, "allOf": cases});
    definitions.finish("Butane config", root)
}

/// Each struct once for every form that it takes: which of its fields exist depends on the spec and the place.
#[derive(Default)]
struct Definitions(Map<String, Value>);

impl Definitions {
    fn config(&mut self, spec: Spec) -> Value {
        let fields = if let Shape::Struct(_, fields) = Config::SHAPE { fields } else { &[] };
        let mut config =
            self.object(fields, At::Root, &[FieldRules::absent_from(spec), FieldRules::forbidden_in(spec)]);
        for (key, value) in [("variant", json!(spec.variant())), ("version", json!(spec.version()))] {
            config["properties"][key] =
                json!({"description": config["properties"][key]["description"], "const": value});
        }
        config["type"] = json!("object");
        config["required"] = json!(["variant", "version"]);
        config
    }

    fn object(&mut self, fields: &[Field], parent: At<'_>, left_out: &[FieldRules]) -> Value {
        let mut properties = Map::new();
        for field in fields {
            let at = parent.key(field.name);
            if left_out.iter().all(|rules| rules.find(|| at.keys_upward()).is_none()) {
                let mut schema = self.shape(field.shape, at, left_out);
                schema["description"] = field.description.into();
                properties.insert(field.name.to_owned(), schema);
            }
        }
        json!({"type": ["object", "null"], "properties": properties, "patternProperties": {"^(x-|<<$)": {}}, "additionalProperties": false})
    }

    /// Butane reads a scalar by its field's type, where an editor reads it by its spelling. Hence the many types.
    fn shape(&mut self, shape: Shape, at: At<'_>, left_out: &[FieldRules]) -> Value {
        let or_text = |kind: &str, spellings: &str| json!({"type": [kind, "string", "null"], "pattern": format!("^({spellings})$|{PLACEHOLDER}")});
        match shape {
            Shape::Text => self.define("Text", json!({"type": ["string", "number", "boolean", "null"]})),
            Shape::Integer => self.define("Integer", or_text("integer", "0o[0-7]+|0[0-9]*[89][0-9]*")),
            Shape::Boolean => {
                self.define("Boolean", or_text("boolean", "[yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF"))
            }
            Shape::Labels => {
                json!({"type": ["object", "null"], "additionalProperties": self.shape(Shape::Text, at, left_out)})
            }
            Shape::List(item) => json!({"type": ["array", "null"], "items": self.shape(*item, at, left_out)}),
            Shape::Struct(name, fields) => {
                let object = self.object(fields, at, left_out);
                self.define(name, object)
            }
        }
    }

    fn define(&mut self, name: &str, schema: Value) -> Value {
        let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}{number}")));
        let name = names.find(|name| self.0.get(name).is_none_or(|known| *known == schema)).unwrap_or_default();
        // In draft 7, a description beside a bare `$ref` is ignored.
        let reference = json!({"allOf": [{"$ref": format!("#/definitions/{name}")}]});
        self.0.insert(name, schema);
        reference
    }

    fn finish(self, title: &str, mut root: Value) -> String {
        root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
        root["title"] = json!(title);
        root["definitions"] = self.0.into();
        root.sort_all_objects();
        format!("{root:#}\n")
    }
}
