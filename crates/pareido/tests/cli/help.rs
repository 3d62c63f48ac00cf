use crate::support::Desk;

fn check(desk: &Desk, command: &str) {
    let help = desk.run(&format!("{command} --help"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    assert!(help.contains(&format!("pareido{command} ")) && help.contains("Example"), "no example for{command}");
    names.filter(|name| *name != "help").for_each(|name| check(desk, &format!("{command} {name}")));
}

#[test]
fn every_command_has_help_with_an_example() {
    check(&Desk::new(), "");
}

#[test]
fn bad_usage_exits_with_2() {
    assert_eq!(Desk::new().command("no-such-command").output().unwrap().status.code(), Some(2));
}
