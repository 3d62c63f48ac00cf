map-title = 参照集団のマップ
map-resemblance = 回答が { $group } 群に近い →
map-readiness = 顔を見やすい →
map-first = 第1座標
map-second = 第2座標
map-boundary = 両群に同程度に近い
map-person = 本人
