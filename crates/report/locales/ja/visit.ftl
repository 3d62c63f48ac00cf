visit-title = パレイドリアテスト結果報告書
visit-simulated = この参加者はシミュレーションによる架空の人物です。実在の人の結果ではありません。
visit-footer = 研究用ツールであり、診断は行いません。
visit-rehearsal = お試し
visit-participant = 参加者
visit-group = 群
visit-date = 検査日
visit-visit = 検査回
visit-form = フォーム
visit-protocol = プロトコル
visit-on-paper = 紙で実施
visit-short = 短縮版
visit-adaptive = 適応型

visit-flag-incomplete = 未完了：{ $planned }枚中{ $shown }枚で終了しました。全枚数への換算は行っていません。
visit-flag-too-few = 未完了：回答した画像が少なすぎます。全枚数への換算は行っていません。
visit-flag-voided = この検査は無効で、集計されません。理由：{ $void }
visit-flag-under-way = 未完了：検査の途中です（{ $planned }枚中{ $shown }枚）。全枚数への換算は行っていません。
visit-flag-reason = 理由：{ $reason }
visit-flag-practice = 練習を通過していません（{ $of }枚中{ $right }枚正答）。課題を理解していなかった可能性があります。
visit-flag-rehearsal = お試しの検査です。回答は集計されません。
visit-flag-emulated = 参加者を模倣した検出器による回答です。

visit-illusions = 錯視
visit-hits = 顔の正答
visit-misses = 顔の見落とし
visit-timeouts = 時間切れ
visit-of-noise = 回答した顔なし画像{ $count }枚中
visit-of-signal = 回答した顔あり画像{ $count }枚中
visit-mislocated = うち位置の誤り{ $count }枚
visit-skipped = ほかにスキップ{ $count }枚。誤答には数えません
visit-d-prime = 弁別力 d′
visit-d-prime-means = 0 は当て推量。指した位置によらず「はい」を数えます
visit-d-prime-mislocated = d′ は指した位置を考慮しません。顔あり画像への「はい」のうち{ $count }枚は位置が誤っていました。
visit-criterion = 判断基準 c
visit-criterion-means = 負の値は「はい」と答えやすい傾向
visit-interval = { $value }（95%信頼区間 { $low }〜{ $high }）
visit-faces-seen = 錯視した顔の総数
visit-median-time = 反応時間の中央値
visit-seconds = { $value }秒
visit-mean-rating = 「はい」の平均評定
visit-shown-twice = 再提示

visit-pictures = 画像
visit-pictures-shown = 顔あり画像と錯視のあった画像{ $of }枚のうち{ $shown }枚（誤答から順に表示）。
visit-pictures-absent = 画像がこの研究にないか、変更されています。
visit-key-region = 実際の顔
visit-key-mark = 参加者の印
visit-caption-false-alarm = { $trial }. 錯視
visit-caption-mislocated = { $trial }. 位置の誤り
visit-caption-miss = { $trial }. 見落とし
visit-caption-hit = { $trial }. 正答
visit-caption-hit-and-illusion = { $trial }. 正答＋錯視

visit-resemblance = 回答の類似性
visit-resembles-positive = 回答は、ほかの参照者よりも { $group } 群の回答に似ています。
visit-resembles-others = 回答は、{ $group } 群よりもほかの参照者の回答に似ています。
visit-resembles-both = 回答は、{ $group } 群とほかの参照者のどちらにも同じ程度に似ています。
visit-resembles-nobody = 回答はどの参照者にも似ていないため、確率は示しません。
visit-resembles-no-answers = 回答がないため、位置づけられません。
visit-probability = 受検者の{ $prior }が { $group } 群であるとすると、このように回答する人の約{ $probability }が同群です。
visit-nearest = 最も近い参照者{ $of }人のうち、{ $group } 群は{ $count }人です。
visit-rests-on = { $answers }枚への回答と参照者{ $people }人（うち { $group } 群{ $positive }人）に基づきます。モデル { $model } の判別精度は AUC { $auc } です（0.50は当て推量）。類似性は診断ではありません。
visit-own-reference = この参加者は参照者に含まれるため、結果は実際より良く見えます。
visit-simulated-model = 参照者はシミュレーションによる架空の人物です。
visit-model-gone = モデル { $model } が削除または置換されたため、マップ上に位置づけられません。

visit-earlier = 過去の検査
visit-earlier-more = 過去の検査（{ $of }回のうち直近{ $shown }回）
visit-incomplete = 未完了
visit-shortened = 短縮版
visit-said = 発言
visit-more-remarks = ほか{ $count }件は検査のページにあります。
visit-notes = メモ

visit-letter = 診療情報提供書用の文
visit-letter-result = { $date ->
    [none] {""}
   *[other] { $date } に実施した
    }パレイドリアテスト（{ $shown }枚）では、顔のない画像{ $noises }枚中{ $illusions }枚で顔の錯視を認め、顔のある画像{ $signals }枚中{ $hits }枚で顔を正しく指摘しました。
visit-letter-unanswered = { $count }枚は無回答でした。
visit-letter-incomplete = 検査は完了していません。
visit-letter-cut-short = 検査は完了していません（全{ $planned }枚）。
visit-letter-beside = また、顔のある画像のうち{ $beside }枚で、実際の顔とは別の位置に顔の錯視を認めました。
visit-letter-no-result = パレイドリアテストを試みましたが、回答が得られず、採点できませんでした。
visit-letter-voided = この検査は無効です。
visit-letter-practice = 練習は通過していません。
visit-letter-simulated = この参加者は架空の人物です。
visit-letter-caveat = 本検査は研究用で、妥当性が確認されたカットオフ値はなく、診断に用いるものではありません。
visit-cut-off = 生成されたフォームには妥当性が確認されたカットオフ値がなく、公式の図版について公表された値も適用できません。
visit-cut-off-short = 短縮版の画像は群を判別しやすいものを選んでいるため、その回数を全体版と比較することはできません。
