common-yes = Yes
common-no = No
common-timeout = Time-out
common-skipped = Skipped
common-pictures = { $count ->
    [one] { $count } picture
   *[other] { $count } pictures
}

# Labels for the visit details that study.toml may list. Any other name is shown as it is written.
detail-age = Age
detail-sex = Sex
detail-glasses = Glasses
detail-education_years = Years of education
detail-moca = MoCA
detail-mmse = MMSE
