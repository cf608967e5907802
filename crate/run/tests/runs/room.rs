//! Worklists, and readers' answers to them.

use cxr_run::room::{Answers, Arm, CaseList, Scale, Worklist, calls_in, disputed_in, images_in};
use cxr_table::Source;

use crate::{damaged, fixture};

fn saved(name: &str) -> String {
    String::from_utf8(fixture(&format!("saved/room-v1/{name}"))).unwrap()
}

fn worklist() -> Worklist {
    Worklist::open("worklist.json", &saved("worklist.json")).unwrap()
}

fn table(text: &str) -> Source {
    Source::open("t.csv", text.as_bytes()).unwrap()
}

fn texts<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(String::from).into()
}

#[test]
fn the_first_saved_worklist_and_its_answers_open_whole() {
    let worklist = worklist();
    assert_eq!((worklist.arm, worklist.scale), (Arm::Assisted, Scale::Rating(5)));
    assert_eq!(worklist.findings, ["Effusion", "=Ödem, mild"]);
    assert_eq!(worklist.cases[1].calls, Some(vec![Some(true), None]));
    let answers = Answers::open(&table(&saved("answers.csv")), &worklist).unwrap().unwrap();
    assert_eq!(answers.reader, "Reader Ä");
    let rows: Vec<_> = answers.cases.iter().map(|case| (case.seconds, case.answers.join("/"))).collect();
    assert_eq!(rows, [(12.5, "5/1".into()), (0.0, "/".into()), (3.0, "unreadable/".into())]);
    assert_eq!(answers.save(&worklist), saved("answers.csv"));
    let through_pandas = saved("answers.csv").replace(",5,1", ",5,1.0");
    assert_eq!(Answers::open(&table(&through_pandas), &worklist), Ok(Some(answers)));
}

#[test]
fn a_worklist_keeps_neither_the_order_nor_the_other_columns_of_its_table() {
    let made = |text: &str| {
        let cases = CaseList::read(&table(text), None).unwrap().cases;
        Worklist { arm: Arm::Unaided, cases, ..worklist() }.save().unwrap()
    };
    let one = made("id,patient,stratum,weight\nb.png,p2,flagged,1.5\na.png,p1,cleared,40\n");
    assert_eq!(one, made("score;Patient ID;file\n0,1;p1;a.png\n0,9;p2;b.png\n0,8;p2;b.png\n"));
    assert!(["flagged", "cleared", "stratum", "weight"].iter().all(|word| !one.contains(word)));
}

#[test]
fn each_reader_has_an_order_of_their_own_on_every_day() {
    let ids: String = (0..50).map(|number| format!("{number}.png\n")).collect();
    let cases = CaseList::read(&table(&format!("id\n{ids}")), None).unwrap().cases;
    let worklist = Worklist { cases, ..worklist() };
    let mut order = worklist.order("Reader A");
    assert_eq!(order, worklist.order(" reader  a"));
    assert_ne!(order, worklist.order("Reader B"));
    assert!(!order.is_sorted());
    order.sort();
    assert_eq!(order, (0..50).collect::<Vec<_>>());
}

#[test]
fn a_worklist_that_could_mislead_is_not_saved() {
    let refusals = [
        (Worklist { arm: Arm::Unaided, ..worklist() }, "only then"),
        (Worklist { findings: texts(["Effusion", "effusion"]), ..worklist() }, "Name each finding once"),
        (Worklist { findings: texts(["Effusion", "Reader"]), ..worklist() }, "Name each finding once"),
        (Worklist { findings: Vec::new(), ..worklist() }, "no findings"),
        (Worklist { scale: Scale::Rating(10), ..worklist() }, "3 to 9"),
        (Worklist { cases: [worklist().cases, worklist().cases].concat(), ..worklist() }, "listed twice"),
    ];
    for (worklist, words) in refusals {
        let message = worklist.save().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_changed_worklist_never_opens_as_another() {
    for bytes in damaged(saved("worklist.json").as_bytes(), 400) {
        match Worklist::open("w.json", &String::from_utf8_lossy(&bytes)) {
            Ok(opened) => assert_eq!(opened, worklist()),
            Err(error) => assert_eq!(error.file, "w.json"),
        }
    }
}

#[test]
fn answers_that_do_not_fit_are_refused_without_an_id() {
    let (worklist, text) = (worklist(), saved("answers.csv"));
    let last = text.lines().last().unwrap();
    let refusals = [
        (text.replace(&worklist.digest(), "w0123456789"), "It answers the worklist \"w0123456789\""),
        (text.replace("007,", "7,"), "line 2, column \"id\": This is no case"),
        (text.replace(",5,1", ",6,1"), "line 2, column \"Effusion\": \"6\" is not one of"),
        (text.replace("12.5", "-1"), "\"-1\" is not a time"),
        (text.replacen("Reader Ä", "Reader B", 1), "the same reader"),
        (text.replace("Effusion", "Mass"), "no column \"Effusion\""),
        (text.replace(last, ""), "2 rows for the worklist's 3 cases"),
        (format!("{text}{last}"), "An earlier row has the same case"),
    ];
    for (text, words) in refusals {
        let message = Answers::open(&table(&text), &worklist).unwrap_err().to_string();
        assert!(message.contains(words) && !message.contains("png"), "{message}");
    }
    assert_eq!(Answers::open(&table("id,Effusion\na.png,1\n"), &worklist), Ok(None));
}

#[test]
fn a_table_whose_ids_are_in_doubt_gives_no_cases() {
    for (text, words) in [
        ("id,patient\na,p1\n,p2\nb,p3\n", "line 3, column \"id\": The id is blank"),
        ("id,patient\na,p1\na,p2\n", "another patient"),
        ("id,patient\n1.67683E+15,p1\n", "rounded"),
    ] {
        let list = CaseList::read(&table(text), None).unwrap();
        assert!(
            list.cases.is_empty() && list.problem.is_some_and(|problem| problem.contains(words)),
            "{text}"
        );
    }
}

#[test]
fn a_disputed_case_is_asked_only_for_its_own_findings() {
    let cases = disputed_in(&table("id,patient,finding\nb,,Mass\na,,Mass\nb,,Effusion\n")).unwrap();
    let asked: Vec<_> = cases.into_iter().map(|case| (case.id, case.patient, case.asked.unwrap())).collect();
    assert_eq!(asked, [("a".into(), None, texts(["Mass"])), ("b".into(), None, texts(["Mass", "Effusion"]))]);
}

#[test]
fn calls_are_scores_at_or_over_the_threshold_and_a_failed_study_has_none() {
    let scores = table("id,prob_mass\na,0.3\nb,0.29\nc,\nd,Not processed\ne,0.9\n");
    let calls = calls_in(&scores, &texts(["d", "c", "b", "a"]), &texts(["Mass"]), 0.3).unwrap();
    assert_eq!(calls, [[None], [None], [Some(false)], [Some(true)]]);
    let message = calls_in(&scores, &texts(["a", "z"]), &texts(["Mass"]), 0.3).unwrap_err().to_string();
    assert!(message.contains("no row for 1 case, such as \"z\""), "{message}");
}

#[test]
fn an_accession_number_finds_every_image_of_its_study() {
    let index = table("id,sop_uid,series_uid,study_uid,accession\nI1,1.1,2.1,3.1,A7\nI2,1.2,2.2,3.1,A7\n");
    let found = images_in(&index, &texts(["A7", "1.2", "A8"])).unwrap();
    assert_eq!(found, [texts(["I1", "I2"]), texts(["I2"]), Vec::new()]);
}
