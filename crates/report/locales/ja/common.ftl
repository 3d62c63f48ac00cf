common-yes = はい
common-no = いいえ
common-timeout = 時間切れ
common-skipped = スキップ
common-pictures = { $count }枚

detail-age = 年齢
detail-sex = 性別
detail-glasses = 眼鏡
detail-education_years = 教育年数
detail-moca = MoCA
detail-mmse = MMSE
