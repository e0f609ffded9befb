//! CEL with other variables than a CRD's, typed by a built-in kind's schema.

use kubecompat_cel::{Binding, Compiler, Dialect, Environment, Failure, Input, Variable};
use kubecompat_engine::release::Release;
use kubecompat_engine::schema::publish;
use kubecompat_meta::{GroupVersion, Path, Version};
use kubecompat_structural::{ListType, Schema};
use serde_json::{Value, json};

const DIALECT: Dialect = Dialect { binary: Version::kube(34), compatibility: Version::kube(33) };

fn schema_of(api_version: &str, kind: &str) -> Value {
    let release = Release::parse(kubecompat_releases::file("1.34").unwrap()).unwrap();
    let id = release.type_of(&GroupVersion::parse(api_version).unwrap().with_kind(kind)).unwrap();
    publish::structural(&release.types, id)
}

#[test]
fn a_built_in_kind_has_list_types_and_map_keys() {
    let deployment = schema_of("apps/v1", "Deployment");
    let list_type = |path| Schema(&deployment).at_path(&Path::parse(path).0).unwrap().list_type();
    let ports = ListType::Map(vec!["containerPort".into(), "protocol".into()]);
    assert_eq!(list_type("spec.template.spec.containers[].ports"), ports);
    assert_eq!(list_type("metadata.finalizers"), ListType::Set);
    // Its schema holds itself.
    let crd = schema_of("apiextensions.k8s.io/v1", "CustomResourceDefinition");
    assert!(Schema(&crd).keeps(&Path::parse("spec.versions[].schema.openAPIV3Schema.not.not.type").0));
}

#[test]
fn an_expression_sees_the_declared_variables_and_no_others() {
    let (deployment, count, compiler) =
        (schema_of("apps/v1", "Deployment"), json!({"type": "integer"}), Compiler::default());
    let variables = [
        Variable { name: "object", schema: Schema(&deployment), type_name: "Deployment", is_optional: false },
        Variable { name: "limit", schema: Schema(&count), type_name: "", is_optional: true },
    ];
    let check = |source| {
        compiler.check(source, &Environment { dialect: DIALECT, variables: &variables, libraries: &[] })
    };
    let names = check("object.spec.template.spec.containers.map(c, c.name)").unwrap();
    assert_eq!(names.type_of(names.root()).to_string(), "list(string)");
    for (source, complaint) in [
        ("self.spec", "undeclared reference to 'self'"),
        ("object.spec.replica", "undefined field 'replica'"),
    ] {
        assert!(matches!(check(source), Err(Failure::Error(why)) if why.contains(complaint)), "{source}");
    }

    let program = check("object.spec.replicas <= limit.orValue(5)").unwrap().into_program().unwrap();
    let (object, two) = (json!({"spec": {"replicas": 3}}), json!(2));
    let (object, two) = (Input::new(Schema(&deployment), &object), Input::new(Schema(&count), &two));
    for (limit, expected) in [(None, true), (Some(&two), false)] {
        let bindings = [
            Binding { name: "object", input: Some(&object), is_optional: false },
            Binding { name: "limit", input: limit, is_optional: true },
        ];
        assert_eq!(compiler.session(DIALECT).evaluate_bool(&program, &bindings).unwrap(), expected);
    }
}
