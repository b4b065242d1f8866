//! Table import: formats, column roles, import options and errors.

use neurostep::data::table::{self, ImportOptions, LearningParadigm};
use neurostep::data::{ScalingMethod, TargetKind};
use neurostep::engine::Run;
use neurostep::error::{Error, Result};
use neurostep::i18n::Language;
use neurostep::views::points::TABLE_VIEW;
use neurostep::views::{Action, ViewContent, ViewContext, ViewState, Widget};

use super::{FLOWERS_CSV, TestDirectory, assert_contains_all, import_dataset, import_table};
use crate::support::run_cli;

const CHINESE_CSV: &str =
    "编号,密度,含糖率,好瓜\n1,0.697,0.46,是\n2,0.774,0.376,是\n3,0.666,0.091,否\n4,0.243,0.267,否\n";
/// In this table, a comma can be a decimal separator or a thousands separator.
const AMBIGUOUS_TSV: &str = "a\tb\tc\n1,234\t5\tx\n2,500\t7\ty\n";

/// Returns the inferred column roles of the table `text`, separated by spaces.
fn infer_column_roles(text: &str) -> String {
    let report = import_table(text, &[]).report;
    report.columns.iter().map(|column| column.role.as_str()).collect::<Vec<_>>().join(" ")
}

/// Builds a table from `header` and the results of `build_row` for the row numbers 1 to 12.
fn build_csv_text(header: &str, build_row: impl Fn(usize) -> String) -> String {
    (1..=12).fold(format!("{header}\n"), |text, row_number| text + &build_row(row_number) + "\n")
}

/// Returns a non-integer value that is distinct for each of 13 consecutive row numbers.
fn format_measurement(row_number: usize) -> String {
    format!("{}.5", row_number * 7 % 13)
}

fn get_pet_class(row_number: usize) -> &'static str {
    ["cat", "dog"][row_number % 2]
}

/// Returns two cells: a numeric input and a binary class.
fn format_input_and_class(row_number: usize) -> String {
    format!("0.{},{}", row_number * 7 % 10, row_number / 7)
}

/// Returns `FLOWERS_CSV` with `separator` and decimal commas.
fn convert_to_decimal_commas(separator: &str) -> String {
    FLOWERS_CSV.replace(',', separator).replace('.', ",")
}

/// Returns `FLOWERS_CSV` with incomplete rows on lines 8 to 10.
fn append_incomplete_rows() -> String {
    format!("{FLOWERS_CSV}\nNA,1,rose\n2,,iris\n3,4\n")
}

fn encode_utf16_le(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Returns the import error of `FLOWERS_CSV` with CRLF line endings, and `original` replaced by `replacement`.
fn get_error_after_replacing(original: &str, replacement: &str) -> Error {
    import_table(FLOWERS_CSV.replace(original, replacement).replace('\n', "\r\n"), &[]).dataset.unwrap_err()
}

#[track_caller]
fn assert_all_import_as_flowers(variants: &[String]) {
    let expected = import_dataset(FLOWERS_CSV, &[]);
    for variant in variants {
        assert_eq!(import_dataset(variant, &[]), expected, "{variant}");
    }
}

/// Trains a perceptron on a standardized table with one categorical and two numeric inputs.
fn train_on_categorical_table() -> Run {
    let directory = TestDirectory::new();
    let build_row = |row_number: usize| {
        let color = ["dark green", "pale"][row_number % 2];
        let taste = ["sweet", "sour"][row_number % 2];
        format!("{color},1,{},{taste}", 5000 + row_number * 37 % 100)
    };
    directory.write_file("melons.csv", build_csv_text("color,constant,grams,taste", build_row));
    directory.write_file("melons.toml", "data.file = 'melons.csv'\n[perceptron]");
    let mut run = directory.open_experiment("melons.toml", &["data.scale=standard"]).unwrap().run;
    assert_eq!(run.get_config_at_current_step().scaler.method, ScalingMethod::Standard);
    run.run_until_stopped();
    run
}

/// Submits `input_text` to the sample input field of the table view.
fn submit_sample(run: &Run, input_text: &str) -> Result<Vec<Action>> {
    let view_state = ViewState::default();
    let context = ViewContext::new(run, &view_state);
    let Widget::TextInput { on_submit, .. } = (TABLE_VIEW.build_toolbar)(&context).remove(0).widget else {
        panic!("expected the first toolbar widget to be Widget::TextInput")
    };
    on_submit(input_text)
}

#[test]
fn plain_csv_imports_values_and_names() {
    let dataset = import_dataset(FLOWERS_CSV, &[]);
    assert_eq!(dataset.train.get_all_inputs(), [5.1, 0.28, 4.9, 0.001, 6.3, 1.5, 5.8, -2.5, 7.0, 1.25]);
    assert_eq!(dataset.train.get_all_targets(), [0.0, 0.0, 1.0, 1.0, 1.0]);
    assert_eq!(dataset.header.input_names, ["length", "width"]);
    assert_eq!(dataset.header.class_names, ["rose", "iris"]);
}

#[test]
fn separator_is_detected() {
    assert_all_import_as_flowers(&[
        FLOWERS_CSV.replace(',', ";"),
        FLOWERS_CSV.replace(',', "\t"),
        FLOWERS_CSV.replace(',', " "),
        FLOWERS_CSV.replace(',', "    ").replace('\n', "\n  "),
        FLOWERS_CSV.replace(',', " , "),
        FLOWERS_CSV.replace(',', "，"),
        FLOWERS_CSV.replace(',', "\t").replacen("\t0.28", "\t\t0.28", 1),
    ]);
}

#[test]
fn decimal_comma_is_detected() {
    assert_all_import_as_flowers(&[";", "\t", "   "].map(convert_to_decimal_commas));
}

#[test]
fn crlf_and_cr_line_endings_are_accepted() {
    assert_all_import_as_flowers(&[FLOWERS_CSV.replace('\n', "\r\n"), FLOWERS_CSV.replace('\n', "\r")]);
}

#[test]
fn blank_rows_and_trailing_empty_cells_are_ignored() {
    assert_all_import_as_flowers(&[FLOWERS_CSV.replace('\n', "\n\n,,\n"), FLOWERS_CSV.replace('\n', ",\n")]);
}

#[test]
fn spreadsheet_number_formats_are_parsed() {
    assert_all_import_as_flowers(&[
        FLOWERS_CSV.replace("0.28", ".28").replace("0.001", "1E-3").replace("-2.5", "−２.５"),
        FLOWERS_CSV.replace("0.28", "28%").replace("-2.5", "(2.5)"),
    ]);
}

#[test]
fn class_names_ignore_case_padding_and_quotes() {
    assert_all_import_as_flowers(&[
        FLOWERS_CSV.replacen("iris", " IRIS", 1),
        FLOWERS_CSV.replace("rose", "\"rose\"").replace(',', ", "),
    ]);
}

#[test]
fn byte_order_mark_is_ignored() {
    assert_all_import_as_flowers(&[format!("\u{feff}{}", FLOWERS_CSV.trim_end())]);
}

#[test]
fn non_data_rows_are_skipped() {
    assert_all_import_as_flowers(&[
        format!("Flowers of the garden\nMeasured, by us\n\n{FLOWERS_CSV}"),
        format!("sep=;\n{}", convert_to_decimal_commas(";")),
        format!("# {FLOWERS_CSV}# the end\n"),
        format!("{FLOWERS_CSV}Total,0.531,5\n"),
        FLOWERS_CSV.replacen('\n', "\ncm,cm,\n", 1),
    ]);
}

#[test]
fn unnamed_row_number_column_is_excluded() {
    let (header, rows) = FLOWERS_CSV.split_once('\n').unwrap();
    let rows: String = rows.lines().zip(1..).map(|(row, row_number)| format!("{row_number},{row}\n")).collect();
    assert_all_import_as_flowers(&[format!(",{header}\n{rows}"), format!("{header}\n{rows}")]);
}

#[test]
fn header_is_optional() {
    let (_, rows) = FLOWERS_CSV.split_once('\n').unwrap();
    assert_eq!(import_dataset(rows, &[]).train, import_dataset(FLOWERS_CSV, &[]).train);
}

#[test]
fn utf8_chinese_names_are_imported() {
    let header = import_dataset(CHINESE_CSV, &[]).header;
    assert_eq!(header.input_names, ["密度", "含糖率"]);
    assert_eq!(header.class_names, ["是", "否"]);
}

#[test]
fn utf16_is_detected_from_byte_order_mark() {
    let bytes = encode_utf16_le(&format!("\u{feff}{CHINESE_CSV}"));
    assert_eq!(import_dataset(bytes, &[]), import_dataset(CHINESE_CSV, &[]));
}

#[test]
fn encoding_option_selects_decoder() {
    let expected = import_dataset(CHINESE_CSV, &[]);
    assert_eq!(import_dataset(encode_utf16_le(CHINESE_CSV), &["data.encoding=utf-16le"]), expected);
    assert_eq!(import_dataset(encoding_rs::GBK.encode(CHINESE_CSV).0, &["data.encoding=gbk"]), expected);
}

#[test]
fn undetectable_encoding_error_names_encoding_option() {
    let error = import_table(encode_utf16_le(CHINESE_CSV), &[]).dataset.unwrap_err();
    assert_contains_all(error, &["table.csv", "data.encoding"]);
}

#[test]
fn ambiguous_decimal_separator_is_rejected() {
    assert_contains_all(import_table(AMBIGUOUS_TSV, &[]).dataset.unwrap_err(), &["line 2", "1,234", "data.decimal"]);
}

#[test]
fn decimal_option_resolves_ambiguous_number() {
    assert_eq!(import_dataset(AMBIGUOUS_TSV, &["data.decimal=comma"]).train.get_row_inputs(0), [1.234, 5.0]);
    assert_eq!(import_dataset(AMBIGUOUS_TSV, &["data.decimal=point"]).train.get_row_inputs(0), [1234.0, 5.0]);
}

#[test]
fn decimal_point_in_another_cell_resolves_ambiguous_number() {
    assert_eq!(import_dataset(AMBIGUOUS_TSV.replace("\t7", "\t7.5"), &[]).train.get_row_inputs(0), [1234.0, 5.0]);
}

#[test]
fn leading_text_column_is_label_if_last_column_contains_years() {
    let text = build_csv_text("pet,size,sex,year", |row_number| {
        let sex = ["m", "f"][row_number / 7];
        format!("{},{},{sex},{}", get_pet_class(row_number), format_measurement(row_number), 2007 + row_number % 3)
    });
    assert_eq!(infer_column_roles(&text), "class number category number");
}

#[test]
fn unnamed_leading_integer_column_is_label_if_other_columns_are_continuous() {
    let text = build_csv_text("", |row_number| {
        let measurements = [0, 1, 2].map(|offset| format_measurement(row_number + offset));
        format!("{},{}", row_number % 3, measurements.join(","))
    });
    assert_eq!(infer_column_roles(&text), "class number number number");
}

#[test]
fn named_leading_integer_column_is_an_input() {
    let text = build_csv_text("rooms,area,price", |row_number| {
        format!("{},{},{}", row_number % 3, format_measurement(row_number), format_measurement(row_number + 1))
    });
    assert_eq!(infer_column_roles(&text), "number number target");
}

#[test]
fn column_named_class_is_label() {
    let text = build_csv_text("class,x,y", |row_number| {
        let [x, y] = [row_number, row_number + 1].map(format_measurement);
        format!("{},{x},{y}", get_pet_class(row_number))
    });
    assert_eq!(infer_column_roles(&text), "class number number");
}

#[test]
fn last_column_is_label_if_all_columns_are_discrete() {
    assert_eq!(infer_column_roles("0 0 0\n0 1 1\n1 0 1\n1 1 0"), "number number class");
    assert_eq!(infer_column_roles("1,1,yes\n0,1,no\n1,0,no\n0,0,no"), "number number class");
    assert_eq!(
        infer_column_roles("sky,wind,play\nsun,weak,no\nrain,weak,yes\nsun,strong,no\nrain,strong,no"),
        "category category class"
    );
}

#[test]
fn unsupervised_import_uses_continuous_last_column_as_input() {
    let text = build_csv_text("a,b,c", |row_number| format!("0.{row_number},1.{row_number},2.{row_number}"));
    let options = ImportOptions::default();
    let dataset =
        table::import_table(text.as_bytes(), "table.csv", &options, LearningParadigm::Unsupervised).dataset.unwrap();
    assert_eq!(dataset.count_features(), 3);
    assert_eq!(dataset.header.target_kind, TargetKind::None);
}

#[test]
fn consecutive_integer_column_is_an_identifier() {
    let text = build_csv_text("", |row_number| format!("{row_number},{}", format_input_and_class(row_number)));
    assert_eq!(infer_column_roles(&text), "identifier number class");
}

#[test]
fn integer_column_with_id_suffix_is_an_identifier() {
    let build_row = |row_number| format!("{},{}", row_number * row_number, format_input_and_class(row_number));
    assert_eq!(infer_column_roles(&build_csv_text("StudentId,a,b", build_row)), "identifier number class");
}

#[test]
fn unique_text_column_is_an_identifier() {
    let build_row = |row_number| format!("person {row_number},{}", format_input_and_class(row_number));
    assert_eq!(infer_column_roles(&build_csv_text("who,a,b", build_row)), "identifier number class");
}

#[test]
fn only_input_of_tabulated_function_is_not_an_identifier() {
    assert_eq!(infer_column_roles(&build_csv_text("", |x| format!("{x},{}", x * x))), "number target");
}

#[test]
fn short_consecutive_column_is_not_an_identifier() {
    assert_eq!(infer_column_roles("1,8,A\n2,5,B\n3,9,A\n4,1,B"), "number number class");
}

#[test]
fn column_options_select_by_name_or_number() {
    let dataset = import_dataset(FLOWERS_CSV, &["data.label=WIDTH", "data.columns=['kind', 1]"]);
    assert_eq!(dataset.header.input_names, ["length", "kind = rose", "kind = iris"]);
    assert_eq!(dataset.train.get_row_inputs(2), [6.3, 0.0, 1.0]);
    assert_eq!(dataset.train.get_row_targets(2), [1.5]);
}

#[test]
fn label_list_selects_multiple_targets() {
    assert_eq!(import_dataset(FLOWERS_CSV, &["data.label=[1, 2]"]).header.target_kind, TargetKind::Regression(2));
}

#[test]
fn empty_label_list_imports_all_columns_as_inputs() {
    assert_eq!(import_dataset(FLOWERS_CSV, &["data.label=[]"]).count_features(), 4);
}

#[test]
fn label_kind_option_overrides_class_detection() {
    assert_eq!(
        import_dataset("1,0\n5,1\n3,1", &["data.label_as=target"]).header.target_kind,
        TargetKind::Regression(1)
    );
}

#[test]
fn header_option_accepts_numeric_names() {
    assert_eq!(import_dataset("2019,2020,7\n1,2,0\n3,5,1", &["data.header=true"]).header.input_names, ["2019", "2020"]);
}

#[test]
fn unknown_label_column_error_lists_valid_names() {
    let error = import_table(FLOWERS_CSV, &["data.label=color"]).dataset.unwrap_err();
    assert_contains_all(error, &["data.label", "length, width, kind"]);
}

#[test]
fn incomplete_rows_are_skipped() {
    assert_all_import_as_flowers(&[append_incomplete_rows()]);
}

#[test]
fn missing_value_in_unselected_column_does_not_skip_row() {
    assert_eq!(import_dataset(append_incomplete_rows(), &["data.columns=[1]"]).count_samples(), 6);
}

#[test]
fn run_command_reports_skipped_lines() {
    let directory = TestDirectory::new();
    let path = directory.write_file("incomplete.csv", append_incomplete_rows());
    let stderr = run_cli(&["run", &path, "--model", "perceptron", "--json"]).stderr;
    assert_contains_all(String::from_utf8_lossy(&stderr), &["3 rows", "lines 8, 9, 10"]);
}

#[test]
fn inspect_command_reports_format_and_roles() {
    let directory = TestDirectory::new();
    let path = directory.write_file("incomplete.csv", append_incomplete_rows());
    let stdout = run_cli(&["inspect", &path, "--model", "perceptron"]).stdout;
    assert_contains_all(
        String::from_utf8_lossy(&stdout),
        &["commas", "header on line 1", "kind: label, 2 classes: rose, iris"],
    );
}

#[test]
fn text_in_numeric_column_is_rejected_with_location() {
    assert_contains_all(get_error_after_replacing("6.3", "\nabout 6"), &["table.csv, line 5", "length", "about 6"]);
}

#[test]
fn invalid_cell_in_first_row_is_not_treated_as_header() {
    assert_contains_all(import_table("5.1,abc,x\n4.9,3,x\n6,2.2,y", &[]).dataset.unwrap_err(), &["line 1", "abc"]);
}

#[test]
fn overlong_row_is_rejected_with_line_number() {
    assert_contains_all(get_error_after_replacing("6.3", "6,3"), &["line 4", "4 cells"]);
}

#[test]
fn unclosed_quote_is_rejected_with_line_number() {
    assert_contains_all(get_error_after_replacing("1.5,iris", "1.5,\"iris"), &["line 4", "quotation mark"]);
}

#[test]
fn out_of_range_number_is_rejected_with_line_number() {
    assert_contains_all(get_error_after_replacing("6.3", "1e200"), &["line 4", "1e100"]);
}

#[test]
fn entered_sample_with_unknown_category_is_rejected() {
    let error = submit_sample(&train_on_categorical_table(), "blue, 1, 5040").unwrap_err();
    assert_contains_all(error, &["color", "pale, dark green"]);
}

#[test]
fn entered_sample_is_displayed_unscaled_with_its_prediction() {
    let mut run = train_on_categorical_table();
    let change = match submit_sample(&run, "Dark green, 1, 5040").unwrap().remove(0) {
        Action::Change(change) => change,
        action => panic!("expected Action::Change, found {action:?}"),
    };
    run.apply_changes(&[change]).unwrap();
    let ViewContent::Table(table) = (TABLE_VIEW.build_content)(&ViewContext::new(&run, &ViewState::default())) else {
        panic!("expected ViewContent::Table")
    };
    let cells: Vec<_> =
        (1..5).map(|column_index| (table.build_cell)(12, column_index).text.localize_string(Language::En)).collect();
    assert_eq!(cells, ["dark green", "1", "5040", "→ sweet"]);
}
