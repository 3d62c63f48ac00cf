use super::*;
use proptest::prelude::*;

/// One circle on `a.png`, as each tool writes it.
const SAMPLES: [&str; 6] = [
    r#"{"_via_settings": {}, "_via_img_metadata": {"a.png9": {"filename": "a.png", "regions": [
        {"shape_attributes": {"name": "ellipse", "cx": 30, "cy": 40, "rx": 10, "ry": 10, "theta": 0}}]}}}"#,
    r#"{"a.png9": {"filename": "a.png", "regions": {"0":
        {"shape_attributes": {"name": "polygon", "all_points_x": [20, 40, 30], "all_points_y": [30, 30, 50]}}}}}"#,
    "filename,file_size,region_shape_attributes\r\nb.png,9,\"{}\"\r\n\
     a.png,9,\"{\"\"name\"\":\"\"rect\"\",\"\"x\"\":20,\"\"y\"\":30,\"\"width\"\":20,\"\"height\"\":20}\"\r\n",
    "Faces\n\n#Filename;File_size;File_attributes;Region_count;Region_id;Region_Shape_Attributes;Region_attributes\n\
     ;;;;;;\na.png;9;{};1;0;\"{\"\"name\"\":\"\"circle\"\",\"\"cx\"\":30,\"\"cy\"\":40,\"\"r\"\":10}\";{}",
    r#"{"imagePath": "..\\scans\\a.png", "shapes": [{"shape_type": "circle", "points": [[30, 40], [36, 48]]}]}"#,
    r#"{"imagePath": "a.png", "shapes": [{"shape_type": "rectangle", "points": [[40, 50], [20, 30]]}]}"#,
];

#[test]
fn every_tool_s_shapes_give_the_same_region() {
    for sample in SAMPLES {
        let mut regions = Annotations::default();
        assert_eq!(regions.add_text(sample), Ok(FileKind::Regions), "{sample}");
        assert_eq!(regions.0.len(), 1, "{sample}");
        assert_eq!(regions.0["a.png"].faces, [Ellipse::upright(30.0, 40.0, 10.0, 10.0)], "{sample}");
    }
}

#[test]
fn a_point_is_not_taken_for_a_region_nor_another_file_for_none() {
    let point = r#"{"imagePath": "a.png", "shapes": [{"shape_type": "point", "points": [[1, 2]]}]}"#;
    assert!(Annotations::default().add_text(point).unwrap_err().contains("is no region"));
    assert_eq!(Annotations::default().add_text(r#"{"images": [], "annotations": []}"#), Ok(FileKind::Other));
}

proptest! {
    #![proptest_config(crate::seeded_cases(600))]

    #[test]
    fn damage_adds_no_region(sample in prop::sample::select(&SAMPLES[..]), at: prop::sample::Index, value: u8, cut: bool) {
        let mut bytes = sample.as_bytes().to_vec();
        *at.get_mut(&mut bytes) = value;
        if cut {
            bytes.truncate(at.index(bytes.len()));
        }
        let mut regions = Annotations::default();
        if regions.add_text(&String::from_utf8_lossy(&bytes)).is_ok() {
            let faces: usize = regions.0.values().map(|annotation| annotation.faces.len()).sum();
            prop_assert!(faces <= 1);
        }
    }
}
