booklet-title = パレイドリアテスト
booklet-say = 参加者への教示：
booklet-script = 「これから画像を1枚ずつお見せします。顔がある画像と、ない画像があります。顔が見えるかどうかを教えてください。見えたときは、その顔を指さしてください。」
booklet-apart = 巻末の記録用紙と正答表を外し、参加者から見えないところに置いてください。
booklet-feedback = 練習では、1枚ごとに正誤を伝え、顔があればその場所を示します。本検査では正誤を伝えません。
booklet-time = 制限時間は1枚につき30秒です。画像の向きは変えないでください。
booklet-record = 回答は記録用紙に記入します。終了後に正答表で採点するか、検査者用ページで紙の検査として入力してください。
booklet-size = 片面・実際のサイズ（100%）で印刷してください。下の線は100 mm、最初の画像は{ $width } × { $height } mmになります。
booklet-research = 研究用です。この検査は診断を行うものではありません。
booklet-no-cut-off = 研究用です。この検査は診断を行うものではなく、生成された画像には検証済みのカットオフ値がありません。
booklet-practice = 練習 { $n }

booklet-score-sheet = 記録用紙
booklet-participant = 参加者ID
booklet-date = 検査日
booklet-examiner = 検査者
booklet-visit = 回数
booklet-marking = 画像ごとに1つ選んで印を付けます。「はい」のときは、参加者が指さした場所をすべて丸で囲んでください。
booklet-time-out = 時間切れ

booklet-key = 正答表
booklet-illusions = 錯視（{ $noise }枚中）
booklet-hits = 正検出（{ $signal }枚中）
booklet-misses = 見落とし（{ $signal }枚中）
booklet-time-outs = 時間切れ
booklet-scoring = 顔のない画像への「はい」は錯視です。顔のある画像では、輪郭の内側を指さした「はい」が正検出、「いいえ」や別の場所を指さした「はい」が見落としです。時間切れは正答にも誤答にも数えません。練習は採点しません。
booklet-face = 顔あり
booklet-no-face = 顔なし
