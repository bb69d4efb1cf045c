//! Reads JUnit XML. Tests are counted from the `<testcase>` elements, because tools get their own totals wrong.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

#[derive(Debug, thiserror::Error)]
pub(crate) enum JunitError {
    #[error("it is not well-formed XML: {0}")]
    Xml(#[from] quick_xml::Error),
    #[error("it ends before its last element is closed")]
    CutOff,
    #[error("it has no <testsuite> element")]
    NotJunit,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    #[default]
    Passed,
    Skipped,
    Failure,
    Error,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Test {
    /// `classname.name`
    pub name: String,
    pub status: Status,
    /// The `message` of its failure or error.
    pub message: String,
    /// The text inside that element, usually a stack trace.
    pub detail: String,
}

pub(crate) fn parse(xml: &str) -> Result<Vec<Test>, JunitError> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut document = Document::default();
    loop {
        match reader.read_event()? {
            Event::Start(element) => document.open(&element),
            Event::End(element) => document.close(element.local_name().into_inner()),
            Event::Text(text) => document.text(&text.xml10_content()),
            Event::CData(text) => document.text(&text.xml10_content()),
            Event::GeneralRef(entity) => {
                let written = format!("&{};", entity.xml10_content());
                document.text(&quick_xml::escape::unescape(&written).unwrap_or_default());
            }
            Event::Eof if document.depth > 0 => return Err(JunitError::CutOff),
            Event::Eof if !document.has_suite => return Err(JunitError::NotJunit),
            Event::Eof => return Ok(document.tests),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Document {
    tests: Vec<Test>,
    current: Option<Test>,
    suite: String,
    has_suite: bool,
    in_problem: bool,
    /// The open test is no `<testcase>`, but stands for a failure of the suite itself.
    stands_for_suite: bool,
    depth: usize,
}

impl Document {
    fn open(&mut self, element: &BytesStart<'_>) {
        self.depth += 1;
        match element.local_name().into_inner() {
            "testsuite" | "testsuites" => {
                self.has_suite = true;
                self.suite = attribute(element, "name");
            }
            "testcase" => {
                let (class, name) = (attribute(element, "classname"), attribute(element, "name"));
                let name = if class.is_empty() || class == name { name } else { format!("{class}.{name}") };
                // GoogleTest and CTest say it in an attribute.
                let status = match attribute(element, "status").to_ascii_lowercase().as_str() {
                    "notrun" | "disabled" | "skipped" => Status::Skipped,
                    "fail" | "failed" | "failure" => Status::Failure,
                    "error" => Status::Error,
                    _ => Status::Passed,
                };
                self.tests.extend(self.current.replace(Test { name, status, ..Test::default() }));
            }
            "skipped" => self.current.iter_mut().for_each(|test| test.status = test.status.max(Status::Skipped)),
            "failure" => self.problem(Status::Failure, element),
            "error" => self.problem(Status::Error, element),
            _ => {}
        }
    }

    fn problem(&mut self, status: Status, element: &BytesStart<'_>) {
        self.in_problem = true;
        self.stands_for_suite = self.current.is_none();
        let test = self.current.get_or_insert_with(|| Test { name: self.suite.clone(), ..Test::default() });
        test.status = test.status.max(status);
        if test.message.is_empty() {
            test.message = attribute(element, "message");
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(test) = self.current.as_mut().filter(|_| self.in_problem) {
            test.detail.push_str(text);
        }
    }

    fn close(&mut self, name: &str) {
        self.depth = self.depth.saturating_sub(1);
        let ends_problem = matches!(name, "failure" | "error");
        self.in_problem &= !ends_problem;
        if name == "testcase" || (ends_problem && self.stands_for_suite) {
            self.tests.extend(self.current.take());
        }
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> String {
    let Ok(Some(found)) = element.try_get_attribute(name) else { return String::new() };
    found.normalized_value(XmlVersion::Explicit1_0).unwrap_or_else(|_| found.value.clone()).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const REPORT: &str = r#"<testsuites tests="99"><testsuite name="s">
        <testcase classname="a" name="ok"><flakyFailure message="once">x</flakyFailure></testcase>
        <testcase name="bad"><failure message="1 &lt; 2">at <![CDATA[<here>]]> &amp; there</failure><skipped/></testcase>
        <testcase name="off" status="notrun"/>
        <error message="no database"/>
        </testsuite></testsuites>"#;

    #[test]
    fn each_test_has_its_worst_status_and_a_suites_own_error_counts() {
        let tests = parse(REPORT).unwrap();
        let found: Vec<_> = tests.iter().map(|test| (test.name.as_str(), test.status)).collect();
        let expected =
            [("a.ok", Status::Passed), ("bad", Status::Failure), ("off", Status::Skipped), ("s", Status::Error)];
        assert_eq!(found, expected);
        assert_eq!((tests[1].message.as_str(), tests[1].detail.as_str()), ("1 < 2", "at <here> & there"));
    }

    #[test]
    fn other_xml_is_refused() {
        assert!(matches!(parse("<html></html>"), Err(JunitError::NotJunit)));
    }

    proptest! {
        #[test]
        fn a_report_cut_anywhere_is_refused(length in 0..REPORT.len()) {
            prop_assert!(parse(&REPORT[..length]).is_err());
        }
    }

    #[test]
    #[ignore = "needs ../shared/data/junit"]
    fn public_reports_of_real_tools_are_counted_right() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/junit");
        for row in std::fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
            let file = row.split('\t').next().unwrap();
            let tests = parse(&std::fs::read_to_string(folder.join(file)).unwrap()).unwrap();
            let [failures, errors, skipped] = [Status::Failure, Status::Error, Status::Skipped]
                .map(|status| tests.iter().filter(|test| test.status == status).count());
            assert_eq!(format!("{file}\t{}\t{failures}\t{errors}\t{skipped}", tests.len()), row);
        }
    }
}
