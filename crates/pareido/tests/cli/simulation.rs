use crate::support::Desk;
use pareido_core::geometry::Mark;
use pareido_core::scoring::Response;
use pareido_workflow::Study;
use std::fs;

#[test]
fn groups_err_at_about_the_published_rates_and_overlap() {
    let desk = Desk::new();
    desk.run("init study");
    desk.run("form noise -o study/forms/short --items 20 --signal 7 --width 320");
    let added = desk.json("simulate study --form short --people 60");
    for (group, published) in added["groups"].as_array().unwrap().iter().zip([0.12, 0.26, 0.61]) {
        assert!((group["with_illusion"].as_f64().unwrap() / 60.0 - published).abs() < 0.2, "{group}");
        assert!(group["hit_rate"].as_f64().unwrap() > 0.7, "{group}");
    }
    let table = Study::open(&desk.path("study")).unwrap().trial_table().unwrap();
    assert!(table.simulated && table.len() == 180 * 20);
    assert_eq!(table.marks.len(), table.count.iter().flatten().map(|&count| usize::from(count)).sum::<usize>());
}

#[test]
fn visits_take_the_forms_in_turn_and_the_rating_protocol_gives_ellipses_and_ratings() {
    let desk = Desk::new();
    desk.run("init study");
    assert_eq!(desk.json("simulate study --people 1,0,1 --visits 2 --protocol rating")["sessions"], 4);
    desk.run("simulate study --people 0,1,0 --protocol rating");
    let table = Study::open(&desk.path("study")).unwrap().trial_table().unwrap();
    assert_eq!([&table.participant, &table.form, &table.session].map(|column| column.levels().len()), [3, 2, 2]);
    assert!(!table.marks.is_empty() && table.marks.iter().all(|(_, mark)| matches!(mark, Mark::Ellipse(_))));
    assert!(table.iter().all(|trial| trial.rating.is_some() == (trial.response == Response::Yes)));
}

#[test]
fn simulated_people_cannot_join_real_ones() {
    let desk = Desk::new();
    desk.run("init study");
    desk.refuses("simulate study --form none", "no form called");
    desk.refuses("simulate study --people 0", "must be from 1");
    fs::write(desk.path("real.csv"), "participant,item,truth,response\nP1,a,noise,yes\n").unwrap();
    desk.run("import study real.csv");
    desk.refuses("simulate study", "holds real people");
}
