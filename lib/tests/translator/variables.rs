//! Filling placeholders.

use butane_rs::{Input, Options, Variables, translate, translate_each};

use crate::support::{diagnostics, fcos, ignition, summary, text_of, translated};

fn set(values: &[(&str, &str)]) -> Options {
    Options::new().variables(values.iter().fold(Variables::new(), |all, (name, value)| all.with(*name, *value)))
}

/// The script starts in line 8, column 11.
fn script(text: &str) -> String {
    fcos(&format!(
        "storage:\n  files:\n    - path: /a\n      contents:\n        inline: |-\n          {}",
        text.replace('\n', "\n          ")
    ))
}

fn filled(text: &str, options: &Options) -> String {
    text_of(&ignition(translated(script(text), options)).storage.files[0])
}

#[test]
fn both_markers_fill_and_the_shells_do_not() {
    let options = set(&[("A", "1"), ("B-C_D", "${{ A }}")]);
    assert_eq!(
        filled("${{A}} ${{ A }}:REPLACE_WITH_B-C_D. $HOME ${A} $A {{ A }}", &options),
        "1 1:${{ A }}. $HOME ${A} $A {{ A }}"
    );
    assert_eq!(
        filled("REPLACE_WITH_A-motd REPLACE_WITH_A- REPLACE_WITH_", &set(&[("A", "1")])),
        "1-motd 1- REPLACE_WITH_"
    );
    assert_eq!(filled("$${{ A }} ${{ 'REPLACE_WITH_A' }}", &set(&[])), "${{ A }} REPLACE_WITH_A");
}

#[test]
fn without_variables_nothing_is_filled() {
    let text = "$${{ A }} ${{ A }} REPLACE_WITH_A";
    assert_eq!(filled(text, &Options::new()), text);
}

#[test]
fn only_an_unquoted_marker_fills_a_mode_or_a_boolean() {
    let yaml = |quote: &str| {
        fcos(&format!(
            "storage:\n  directories:\n    - path: /a\n      mode: {quote}${{{{ M }}}}{quote}\n      overwrite: REPLACE_WITH_O"
        ))
    };
    let options = set(&[("M", "0750"), ("O", "true")]);
    assert!(translated(yaml(""), &options).to_string().contains(r#"{"overwrite":true,"path":"/a","mode":488}"#));
    let wrong_mode = ["error wrong-type 6:13 $.storage.directories.0.mode"];
    assert_eq!(summary(translate(yaml("'"), &options)), wrong_mode);
    assert_eq!(summary(translate(yaml(""), &set(&[("M", ""), ("O", "true")]))), wrong_mode);
    assert_eq!(
        summary(translate(yaml(""), &set(&[("O", "true")]))),
        ["error placeholder 6:13 $.storage.directories.0.mode"]
    );
}

#[test]
fn each_unfilled_marker_is_an_error_at_its_place() {
    let result =
        translate(script("${{ A }} ${{ B }}\nx ${{ B }} REPLACE_WITH_A-B ${{ a.b }}"), &set(&[("A", "1"), ("Z", "2")]));
    let mut expected = ["8:20", "9:13", "9:22", "9:39"]
        .map(|at| format!("error placeholder {at} $.storage.files.0.contents.inline"))
        .to_vec();
    expected.push("warning unused-value $".to_owned());
    assert_eq!(summary(result), expected);
}

#[test]
fn in_flow_style_the_error_asks_for_quotes() {
    for body in ["kernel_arguments: {should_exist: [${{ A }}]}", "storage: {files: [{path: /etc/${{ A }}}]}"] {
        let found = diagnostics(translate(fcos(body), &set(&[("A", "1")])));
        assert!(matches!(&found[..], [only] if only.to_string().contains("needs quotes")), "{found:?}");
    }
}

#[test]
fn a_values_file_keeps_spellings_and_names_its_lines() {
    let read = |text: &str| Variables::new().with_file(&Input::new("values", text));
    let options = Options::new().variables(read("A: 1.10\nB: 0644\nC: secret").unwrap());
    let (output, found) = translate(script("${{ A }} ${{ B }}"), &options).unwrap().into_parts();
    assert_eq!(text_of(&ignition(output).storage.files[0]), "1.10 0644");
    assert_eq!(found[0].to_string(), "warning at $.C, line 3 col 4: no placeholder is named `C`");
    assert!(!format!("{found:?} {options:?}").contains("secret"));
    for (text, cause) in
        [("A=1", "`NAME: value`"), ("A: [1]", "expected text"), ("A:", "has no value"), ("A: 1\nA: 2", "twice")]
    {
        assert!(read(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn a_value_is_used_if_any_input_uses_it() {
    let inputs = [Input::new("a", script("${{ A }}")), Input::new("b", script("${{ B }}"))];
    assert_eq!(translate_each(&inputs, &set(&[("A", "1"), ("B", "2")])).unwrap().strict().unwrap().len(), 2);
}
