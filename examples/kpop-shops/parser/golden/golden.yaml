# These pages are simulated, and the labels are the simulator's truth. No parser had a part in them.
# Written by examples/kpop-shops/write-golden.mjs.

evalNow: 2026-08-05T03:00:00+09:00
cases:
  - id: cafe24-1000-open-range
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1000" }
    expect:
      title: "[2026.07.25~] 단추잠수함 FAN SIGN EVENT"
      url: https://shops.example/dulmiq-music/product/2026-07-25-%EB%8B%A8%EC%B6%94%EC%9E%A0%EC%88%98%ED%95%A8-FAN-SIGN-EVENT/1000/category/28/display/1/
      price: 21500
      period: { startsAt: "2026-07-25T00:00:00+09:00", endsAt: null }
      category: fan_sign
      status: active
  - id: cafe24-1001-live-range
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1001" }
    expect:
      title: "[2026.07.28 ~ 2026.08.17] 굴뚝잠수함 1:1 영상통화 팬사인회"
      url: https://shops.example/dulmiq-music/product/2026-07-28-2026-08-17-%EA%B5%B4%EB%9A%9D%EC%9E%A0%EC%88%98%ED%95%A8-1-1-%EC%98%81%EC%83%81%ED%86%B5%ED%99%94-%ED%8C%AC%EC%82%AC%EC%9D%B8%ED%9A%8C/1001/category/28/display/1/
      price: 64300
      period: { startsAt: "2026-07-28T00:00:00+09:00", endsAt: "2026-08-17T23:59:59+09:00" }
      category: video_call
      status: active
  - id: cafe24-1002-sold-out-mark
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1002" }
    expect:
      title: 풀무행성단 공식 응원봉
      url: https://shops.example/dulmiq-music/product/%ED%92%80%EB%AC%B4%ED%96%89%EC%84%B1%EB%8B%A8-%EA%B3%B5%EC%8B%9D-%EC%9D%91%EC%9B%90%EB%B4%89/1002/category/28/display/1/
      price: 9400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: cafe24-1003-deadline
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1003" }
    expect:
      title: "[응모 마감 2026.07.31] 주판기상대 FAN SIGN EVENT"
      url: https://shops.example/dulmiq-music/product/%EC%9D%91%EB%AA%A8-%EB%A7%88%EA%B0%90-2026-07-31-%EC%A3%BC%ED%8C%90%EA%B8%B0%EC%83%81%EB%8C%80-FAN-SIGN-EVENT/1003/category/28/display/1/
      price: 31600
      period: { startsAt: null, endsAt: "2026-07-31T23:59:59+09:00" }
      category: fan_sign
      status: expired
  - id: cafe24-1004-closed-range
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1004" }
    expect:
      title: "[2026.06.27 ~ 2026.08.01] 순무오로라 VIDEO CALL EVENT"
      url: https://shops.example/dulmiq-music/product/2026-06-27-2026-08-01-%EC%88%9C%EB%AC%B4%EC%98%A4%EB%A1%9C%EB%9D%BC-VIDEO-CALL-EVENT/1004/category/28/display/1/
      price: 14700
      period: { startsAt: "2026-06-27T00:00:00+09:00", endsAt: "2026-08-01T23:59:59+09:00" }
      category: video_call
      status: expired
  - id: cafe24-1005-album
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1005" }
    expect:
      title: 압정나침반 - 미니 3집 [Salty Ladle]
      url: https://shops.example/dulmiq-music/product/%EC%95%95%EC%A0%95%EB%82%98%EC%B9%A8%EB%B0%98-%EB%AF%B8%EB%8B%88-3%EC%A7%91-Salty-Ladle/1005/category/28/display/1/
      price: 68300
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: cafe24-1006-sold-out-prefix
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1006" }
    expect:
      title: "[품절] 호두잠수함 시즌 그리팅"
      url: https://shops.example/dulmiq-music/product/%ED%92%88%EC%A0%88-%ED%98%B8%EB%91%90%EC%9E%A0%EC%88%98%ED%95%A8-%EC%8B%9C%EC%A6%8C-%EA%B7%B8%EB%A6%AC%ED%8C%85/1006/category/28/display/1/
      price: 25200
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: cafe24-1007-event-day
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1007" }
    expect:
      title: "[09/03] 양파행성단 VIDEO CALL EVENT"
      url: https://shops.example/dulmiq-music/product/09-03-%EC%96%91%ED%8C%8C%ED%96%89%EC%84%B1%EB%8B%A8-VIDEO-CALL-EVENT/1007/category/28/display/1/
      price: 17600
      period: { startsAt: null, endsAt: null }
      category: video_call
      status: active
  - id: cafe24-1008-open-range
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1008" }
    expect:
      title: "[2026.07.11~] 단추기상대 FAN SIGN EVENT"
      url: https://shops.example/dulmiq-music/product/2026-07-11-%EB%8B%A8%EC%B6%94%EA%B8%B0%EC%83%81%EB%8C%80-FAN-SIGN-EVENT/1008/category/28/display/1/
      price: 47200
      period: { startsAt: "2026-07-11T00:00:00+09:00", endsAt: null }
      category: fan_sign
      status: active
  - id: cafe24-1009-price-on-request
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1009" }
    expect:
      title: 굴뚝기상대 포토북
      url: https://shops.example/dulmiq-music/product/%EA%B5%B4%EB%9A%9D%EA%B8%B0%EC%83%81%EB%8C%80-%ED%8F%AC%ED%86%A0%EB%B6%81/1009/category/28/display/1/
      price: null
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: cafe24-1010-sold-out-mark
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1010" }
    expect:
      title: 풀무오로라 슬로건 타월
      url: https://shops.example/dulmiq-music/product/%ED%92%80%EB%AC%B4%EC%98%A4%EB%A1%9C%EB%9D%BC-%EC%8A%AC%EB%A1%9C%EA%B1%B4-%ED%83%80%EC%9B%94/1010/category/28/display/1/
      price: 14500
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: cafe24-1011-live-range
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1011" }
    expect:
      title: "[2026.07.29 ~ 2026.08.08] 주판나침반 1:1 영상통화 팬사인회"
      url: https://shops.example/dulmiq-music/product/2026-07-29-2026-08-08-%EC%A3%BC%ED%8C%90%EB%82%98%EC%B9%A8%EB%B0%98-1-1-%EC%98%81%EC%83%81%ED%86%B5%ED%99%94-%ED%8C%AC%EC%82%AC%EC%9D%B8%ED%9A%8C/1011/category/28/display/1/
      price: 49400
      period: { startsAt: "2026-07-29T00:00:00+09:00", endsAt: "2026-08-08T23:59:59+09:00" }
      category: video_call
      status: active
  - id: cafe24-1012-album
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1012" }
    expect:
      title: 순무잠수함 - 미니 3집 [Velvet Gasket]
      url: https://shops.example/dulmiq-music/product/%EC%88%9C%EB%AC%B4%EC%9E%A0%EC%88%98%ED%95%A8-%EB%AF%B8%EB%8B%88-3%EC%A7%91-Velvet-Gasket/1012/category/28/display/1/
      price: 17500
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: cafe24-1013-merchandise
    page: pages/dulmiq-music.html
    source: dulmiq-music
    url: https://shops.example/dulmiq-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "1013" }
    expect:
      title: 압정행성단 아크릴 키링
      url: https://shops.example/dulmiq-music/product/%EC%95%95%EC%A0%95%ED%96%89%EC%84%B1%EB%8B%A8-%EC%95%84%ED%81%AC%EB%A6%B4-%ED%82%A4%EB%A7%81/1013/category/28/display/1/
      price: 66400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3401000-sold-out-suffix
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401000" }
    expect:
      title: 압정행성단 포토북 [품절]
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401000&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 62300
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: makeshop-3401001-live-range
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401001" }
    expect:
      title: "[07.27(월) 15:00 ~ 08.17(월) 20:00] 호두기상대 FAN SIGN EVENT"
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401001&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 44900
      period: { startsAt: "2026-07-27T15:00:00+09:00", endsAt: "2026-08-17T20:00:59+09:00" }
      category: fan_sign
      status: active
  - id: makeshop-3401002-sold-out-mark
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401002" }
    expect:
      title: 양파오로라 아크릴 키링
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401002&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 43200
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: makeshop-3401003-deadline
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401003" }
    expect:
      title: "[~2026.08.13] 단추나침반 1:1 영통 이벤트"
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401003&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 45400
      period: { startsAt: null, endsAt: "2026-08-13T23:59:59+09:00" }
      category: video_call
      status: active
  - id: makeshop-3401004-closed-range
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401004" }
    expect:
      title: "[07.04(토) 15:00 ~ 08.02(일) 20:00] 굴뚝나침반 1:1 영상통화 팬사인회"
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401004&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 25400
      period: { startsAt: "2026-07-04T15:00:00+09:00", endsAt: "2026-08-02T20:00:59+09:00" }
      category: video_call
      status: expired
  - id: makeshop-3401005-album
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401005" }
    expect:
      title: 풀무잠수함 - 미니 1집 [Velvet Ladle]
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401005&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 53400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3401006-sold-out-prefix
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401006" }
    expect:
      title: "[품절] 주판행성단 시즌 그리팅"
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401006&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 52300
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: makeshop-3401007-event-day
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401007" }
    expect:
      title: "[08/27] 순무기상대 대면 팬사인회"
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401007&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 61500
      period: { startsAt: null, endsAt: null }
      category: fan_sign
      status: active
  - id: makeshop-3401008-sold-out-suffix
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401008" }
    expect:
      title: 압정오로라 공식 응원봉 [품절]
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401008&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 18800
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: makeshop-3401009-price-on-request
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401009" }
    expect:
      title: 호두나침반 포토카드 세트
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401009&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: null
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3401010-closed-range
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401010" }
    expect:
      title: "[07.07(화) 15:00 ~ 07.24(금) 20:00] 양파잠수함 FAN SIGN EVENT"
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401010&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 9800
      period: { startsAt: "2026-07-07T15:00:00+09:00", endsAt: "2026-07-24T20:00:59+09:00" }
      category: fan_sign
      status: expired
  - id: makeshop-3401011-deadline
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401011" }
    expect:
      title: "[~2026.07.24] 단추행성단 1:1 영상통화 팬사인회"
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401011&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 47600
      period: { startsAt: null, endsAt: "2026-07-24T23:59:59+09:00" }
      category: video_call
      status: expired
  - id: makeshop-3401012-live-range
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401012" }
    expect:
      title: "[07.30(목) 15:00 ~ 08.16(일) 20:00] 굴뚝행성단 대면 팬사인회"
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401012&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 40000
      period: { startsAt: "2026-07-30T15:00:00+09:00", endsAt: "2026-08-16T20:00:59+09:00" }
      category: fan_sign
      status: active
  - id: makeshop-3401013-album
    page: pages/velbora-music.html
    source: velbora-music
    url: https://shops.example/velbora-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3401013" }
    expect:
      title: 풀무기상대 - 미니 1집 [Paper Abacus]
      url: https://shops.example/velbora-music/shop/shopdetail.html?branduid=3401013&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 23100
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: godomall-1000002000-release-date
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002000" }
    expect:
      title: "[2026.07.31 발매] 풀무기상대 - 미니 1집 [Copper Abacus]"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002000
      price: 18300
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: godomall-1000002001-live-range
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002001" }
    expect:
      title: "[2026. 7. 28 ~ 2026. 8. 16] 주판오로라 1:1 영상통화 팬사인회"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002001
      price: 40600
      period: { startsAt: "2026-07-28T00:00:00+09:00", endsAt: "2026-08-16T23:59:59+09:00" }
      category: video_call
      status: active
  - id: godomall-1000002002-sold-out-mark
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002002" }
    expect:
      title: 순무나침반 포토카드 세트
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002002
      price: 53400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: godomall-1000002003-deadline
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002003" }
    expect:
      title: "[~2026.08.13] 압정잠수함 1:1 영통 이벤트"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002003
      price: 67100
      period: { startsAt: null, endsAt: "2026-08-13T23:59:59+09:00" }
      category: video_call
      status: active
  - id: godomall-1000002004-closed-range
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002004" }
    expect:
      title: "[2026. 7. 2 ~ 2026. 7. 25] 호두행성단 1:1 영상통화 팬사인회"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002004
      price: 14900
      period: { startsAt: "2026-07-02T00:00:00+09:00", endsAt: "2026-07-25T23:59:59+09:00" }
      category: video_call
      status: expired
  - id: godomall-1000002005-album
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002005" }
    expect:
      title: 양파기상대 - 미니 3집 [Quiet Ladle]
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002005
      price: 24600
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: godomall-1000002006-sold-out-prefix
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002006" }
    expect:
      title: "[품절] 단추오로라 포토카드 세트"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002006
      price: 54000
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: godomall-1000002007-event-day
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002007" }
    expect:
      title: "[260830] 굴뚝오로라 1:1 영통 이벤트"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002007
      price: 40100
      period: { startsAt: null, endsAt: null }
      category: video_call
      status: active
  - id: godomall-1000002008-release-date
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002008" }
    expect:
      title: "[2026.07.23 발매] 풀무나침반 - 싱글 4집 [Copper Ladle]"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002008
      price: 10100
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: godomall-1000002009-price-on-request
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002009" }
    expect:
      title: 주판잠수함 포토북
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002009
      price: null
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: godomall-1000002010-album
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002010" }
    expect:
      title: 순무행성단 - 미니 1집 [Paper Gasket]
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002010
      price: 67800
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: godomall-1000002011-sold-out-prefix
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002011" }
    expect:
      title: "[품절] 압정기상대 포토카드 세트"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002011
      price: 54900
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: godomall-1000002012-album
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002012" }
    expect:
      title: 호두오로라 - 미니 1집 [Velvet Abacus]
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002012
      price: 44100
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: godomall-1000002013-deadline
    page: pages/narubix-music.html
    source: narubix-music
    url: https://shops.example/narubix-music/goods/goods_list.php?cateCd=001001
    params: { platform: godomall }
    record: { id: "1000002013" }
    expect:
      title: "[~2026.07.30] 양파나침반 1:1 영상통화 팬사인회"
      url: https://shops.example/narubix-music/goods/goods_view.php?goodsNo=1000002013
      price: 51500
      period: { startsAt: null, endsAt: "2026-07-30T23:59:59+09:00" }
      category: video_call
      status: expired
  - id: cafe24-4000-live-range
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4000" }
    expect:
      title: "[응모 2026.07.27 - 2026.08.12] 양파나침반 VIDEO CALL EVENT"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4000&cate_no=28&display_group=1
      price: 63300
      period: { startsAt: "2026-07-27T00:00:00+09:00", endsAt: "2026-08-12T23:59:59+09:00" }
      category: video_call
      status: active
  - id: cafe24-4001-live-range
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4001" }
    expect:
      title: "[응모 2026.08.01 - 2026.08.09] 단추잠수함 1:1 영상통화 팬사인회"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4001&cate_no=28&display_group=1
      price: 22600
      period: { startsAt: "2026-08-01T00:00:00+09:00", endsAt: "2026-08-09T23:59:59+09:00" }
      category: video_call
      status: active
  - id: cafe24-4002-sold-out-mark
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4002" }
    expect:
      title: 굴뚝잠수함 공식 응원봉
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4002&cate_no=28&display_group=1
      price: 37600
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: cafe24-4003-deadline
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4003" }
    expect:
      title: "[~2026.08.14] 풀무행성단 VIDEO CALL EVENT"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4003&cate_no=28&display_group=1
      price: 58500
      period: { startsAt: null, endsAt: "2026-08-14T23:59:59+09:00" }
      category: video_call
      status: active
  - id: cafe24-4004-closed-range
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4004" }
    expect:
      title: "[응모 2026.07.03 - 2026.07.24] 주판기상대 1:1 영상통화 팬사인회"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4004&cate_no=28&display_group=1
      price: 19500
      period: { startsAt: "2026-07-03T00:00:00+09:00", endsAt: "2026-07-24T23:59:59+09:00" }
      category: video_call
      status: expired
  - id: cafe24-4005-album
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4005" }
    expect:
      title: 순무오로라 - 정규 2집 [Velvet Turnip]
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4005&cate_no=28&display_group=1
      price: 27300
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: cafe24-4006-sold-out-prefix
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4006" }
    expect:
      title: "[품절] 압정나침반 포토북"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4006&cate_no=28&display_group=1
      price: 49300
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: cafe24-4007-event-day
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4007" }
    expect:
      title: "[08/31] 호두잠수함 FAN SIGN EVENT"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4007&cate_no=28&display_group=1
      price: 18300
      period: { startsAt: null, endsAt: null }
      category: fan_sign
      status: active
  - id: cafe24-4008-live-range
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4008" }
    expect:
      title: "[응모 2026.07.27 - 2026.08.10] 양파행성단 대면 팬사인회"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4008&cate_no=28&display_group=1
      price: 37700
      period: { startsAt: "2026-07-27T00:00:00+09:00", endsAt: "2026-08-10T23:59:59+09:00" }
      category: fan_sign
      status: active
  - id: cafe24-4009-price-on-request
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4009" }
    expect:
      title: 단추기상대 포토북
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4009&cate_no=28&display_group=1
      price: null
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: cafe24-4010-album
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4010" }
    expect:
      title: 굴뚝기상대 - 싱글 4집 [Copper Turnip]
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4010&cate_no=28&display_group=1
      price: 49500
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: cafe24-4011-live-range
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4011" }
    expect:
      title: "[응모 2026.07.28 - 2026.08.18] 풀무오로라 1:1 영상통화 팬사인회"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4011&cate_no=28&display_group=1
      price: 34400
      period: { startsAt: "2026-07-28T00:00:00+09:00", endsAt: "2026-08-18T23:59:59+09:00" }
      category: video_call
      status: active
  - id: cafe24-4012-merchandise
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4012" }
    expect:
      title: 주판나침반 공식 응원봉
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4012&cate_no=28&display_group=1
      price: 54000
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: cafe24-4013-event-day
    page: pages/ozmuri-music.html
    source: ozmuri-music
    url: https://shops.example/ozmuri-music/product/list.html?cate_no=28
    params: { platform: cafe24 }
    record: { id: "4013" }
    expect:
      title: "[09/02] 순무잠수함 1:1 영상통화 팬사인회"
      url: https://shops.example/ozmuri-music/product/detail.html?product_no=4013&cate_no=28&display_group=1
      price: 57400
      period: { startsAt: null, endsAt: null }
      category: video_call
      status: active
  - id: yes24-194004000-release-date
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004000" }
    expect:
      title: "[2026.07.24 발매] 순무잠수함 - 미니 3집 [Quiet Ladle]"
      url: https://shops.example/pindalo-music/product/goods/194004000
      price: 60400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: yes24-194004001-live-range
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004001" }
    expect:
      title: "[2026.08.02 ~ 2026.08.11] 압정행성단 VIDEO CALL EVENT"
      url: https://shops.example/pindalo-music/product/goods/194004001
      price: 38600
      period: { startsAt: "2026-08-02T00:00:00+09:00", endsAt: "2026-08-11T23:59:59+09:00" }
      category: video_call
      status: active
  - id: yes24-194004002-merchandise
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004002" }
    expect:
      title: 호두기상대 슬로건 타월
      url: https://shops.example/pindalo-music/product/goods/194004002
      price: 36400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: yes24-194004003-deadline
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004003" }
    expect:
      title: "[~2026.08.18] 양파오로라 1:1 영상통화 팬사인회"
      url: https://shops.example/pindalo-music/product/goods/194004003
      price: 28100
      period: { startsAt: null, endsAt: "2026-08-18T23:59:59+09:00" }
      category: video_call
      status: active
  - id: yes24-194004004-closed-range
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004004" }
    expect:
      title: "[2026.07.15 ~ 2026.07.27] 단추나침반 VIDEO CALL EVENT"
      url: https://shops.example/pindalo-music/product/goods/194004004
      price: 40200
      period: { startsAt: "2026-07-15T00:00:00+09:00", endsAt: "2026-07-27T23:59:59+09:00" }
      category: video_call
      status: expired
  - id: yes24-194004005-album
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004005" }
    expect:
      title: 굴뚝나침반 - 미니 1집 [Salty Ladle]
      url: https://shops.example/pindalo-music/product/goods/194004005
      price: 45700
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: yes24-194004006-sold-out-prefix
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004006" }
    expect:
      title: "[품절] 풀무잠수함 아크릴 키링"
      url: https://shops.example/pindalo-music/product/goods/194004006
      price: 59400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: yes24-194004007-event-day
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004007" }
    expect:
      title: "[260816] 주판행성단 1:1 영상통화 팬사인회"
      url: https://shops.example/pindalo-music/product/goods/194004007
      price: 35800
      period: { startsAt: null, endsAt: null }
      category: video_call
      status: active
  - id: yes24-194004008-release-date
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004008" }
    expect:
      title: "[2026.06.25 발매] 순무기상대 - 싱글 4집 [Velvet Ladle]"
      url: https://shops.example/pindalo-music/product/goods/194004008
      price: 58100
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: yes24-194004009-merchandise
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004009" }
    expect:
      title: 압정오로라 슬로건 타월
      url: https://shops.example/pindalo-music/product/goods/194004009
      price: 46400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: yes24-194004010-release-date
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004010" }
    expect:
      title: "[2026.06.16 발매] 호두나침반 - 미니 1집 [Copper Abacus]"
      url: https://shops.example/pindalo-music/product/goods/194004010
      price: 15500
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: yes24-194004011-album
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004011" }
    expect:
      title: 양파잠수함 - 정규 2집 [Salty Ladle]
      url: https://shops.example/pindalo-music/product/goods/194004011
      price: 14000
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: yes24-194004012-merchandise
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004012" }
    expect:
      title: 단추행성단 공식 응원봉
      url: https://shops.example/pindalo-music/product/goods/194004012
      price: 41800
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: yes24-194004013-event-day
    page: pages/pindalo-music.html
    source: pindalo-music
    url: https://shops.example/pindalo-music/product/category/newproduct?categoryNumber=003&pageNumber=1
    params: { platform: yes24 }
    record: { id: "194004013" }
    expect:
      title: "[260821] 굴뚝행성단 VIDEO CALL EVENT"
      url: https://shops.example/pindalo-music/product/goods/194004013
      price: 68500
      period: { startsAt: null, endsAt: null }
      category: video_call
      status: active
  - id: aladin-398005000-sold-out-suffix
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005000" }
    expect:
      title: 굴뚝행성단 후드 티셔츠 [품절]
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005000
      price: 39000
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: aladin-398005001-live-range
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005001" }
    expect:
      title: "[2026.08.02 ~ 2026.08.14] 풀무기상대 대면 팬사인회"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005001
      price: 66300
      period: { startsAt: "2026-08-02T00:00:00+09:00", endsAt: "2026-08-14T23:59:59+09:00" }
      category: fan_sign
      status: active
  - id: aladin-398005002-merchandise
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005002" }
    expect:
      title: 주판오로라 슬로건 타월
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005002
      price: 67600
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: aladin-398005003-deadline
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005003" }
    expect:
      title: "[응모 마감 2026.07.22] 순무나침반 FAN SIGN EVENT"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005003
      price: 63400
      period: { startsAt: null, endsAt: "2026-07-22T23:59:59+09:00" }
      category: fan_sign
      status: expired
  - id: aladin-398005004-closed-range
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005004" }
    expect:
      title: "[2026.06.26 ~ 2026.07.21] 압정잠수함 FAN SIGN EVENT"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005004
      price: 15600
      period: { startsAt: "2026-06-26T00:00:00+09:00", endsAt: "2026-07-21T23:59:59+09:00" }
      category: fan_sign
      status: expired
  - id: aladin-398005005-album
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005005" }
    expect:
      title: 호두행성단 - 싱글 4집 [Copper Ladle]
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005005
      price: 22000
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: aladin-398005006-sold-out-prefix
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005006" }
    expect:
      title: "[품절] 양파기상대 아크릴 키링"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005006
      price: 24200
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: aladin-398005007-event-day
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005007" }
    expect:
      title: "[260820] 단추오로라 대면 팬사인회"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005007
      price: 58700
      period: { startsAt: null, endsAt: null }
      category: fan_sign
      status: active
  - id: aladin-398005008-sold-out-suffix
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005008" }
    expect:
      title: 굴뚝오로라 아크릴 키링 [품절]
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005008
      price: 51900
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: aladin-398005009-merchandise
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005009" }
    expect:
      title: 풀무나침반 슬로건 타월
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005009
      price: 39800
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: aladin-398005010-event-day
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005010" }
    expect:
      title: "[08/29] 주판잠수함 1:1 영상통화 팬사인회"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005010
      price: 67500
      period: { startsAt: null, endsAt: null }
      category: video_call
      status: active
  - id: aladin-398005011-event-day
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005011" }
    expect:
      title: "[260904] 순무행성단 VIDEO CALL EVENT"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005011
      price: 14000
      period: { startsAt: null, endsAt: null }
      category: video_call
      status: active
  - id: aladin-398005012-deadline
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005012" }
    expect:
      title: "[~2026.07.29] 압정기상대 1:1 영상통화 팬사인회"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005012
      price: 13800
      period: { startsAt: null, endsAt: "2026-07-29T23:59:59+09:00" }
      category: video_call
      status: expired
  - id: aladin-398005013-event-day
    page: pages/quorimi-music.html
    source: quorimi-music
    url: https://shops.example/quorimi-music/shop/common/wnew.aspx?BranchType=2&page=1
    params: { platform: aladin }
    record: { id: "398005013" }
    expect:
      title: "[260830] 호두오로라 1:1 영상통화 팬사인회"
      url: https://shops.example/quorimi-music/shop/wproduct.aspx?ItemId=398005013
      price: 67500
      period: { startsAt: null, endsAt: null }
      category: video_call
      status: active
  - id: shopify-10157000006000-open-range
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006000" }
    expect:
      title: "[2026.07.23~] 호두오로라 VIDEO CALL EVENT"
      url: https://shops.example/sebluna-music/products/item-10157000006000
      price: 22200
      period: { startsAt: "2026-07-23T00:00:00+09:00", endsAt: null }
      category: video_call
      status: active
  - id: shopify-10157000006001-live-range
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006001" }
    expect:
      title: "[07.27(월) 15:00 ~ 08.19(수) 20:00] 양파나침반 1:1 영통 이벤트"
      url: https://shops.example/sebluna-music/products/item-10157000006001
      price: 27900
      period: { startsAt: "2026-07-27T15:00:00+09:00", endsAt: "2026-08-19T20:00:59+09:00" }
      category: video_call
      status: active
  - id: shopify-10157000006002-sold-out-mark
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006002" }
    expect:
      title: 단추잠수함 공식 응원봉
      url: https://shops.example/sebluna-music/products/item-10157000006002
      price: 39200
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: shopify-10157000006003-deadline
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006003" }
    expect:
      title: "[~2026.08.19] 굴뚝잠수함 1:1 영통 이벤트"
      url: https://shops.example/sebluna-music/products/item-10157000006003
      price: 41900
      period: { startsAt: null, endsAt: "2026-08-19T23:59:59+09:00" }
      category: video_call
      status: active
  - id: shopify-10157000006004-closed-range
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006004" }
    expect:
      title: "[07.07(화) 15:00 ~ 08.01(토) 20:00] 풀무행성단 1:1 영상통화 팬사인회"
      url: https://shops.example/sebluna-music/products/item-10157000006004
      price: 41000
      period: { startsAt: "2026-07-07T15:00:00+09:00", endsAt: "2026-08-01T20:00:59+09:00" }
      category: video_call
      status: expired
  - id: shopify-10157000006005-album
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006005" }
    expect:
      title: 주판기상대 - 싱글 4집 [Quiet Abacus]
      url: https://shops.example/sebluna-music/products/item-10157000006005
      price: 52800
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: shopify-10157000006006-sold-out-prefix
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006006" }
    expect:
      title: "[품절] 순무오로라 포토카드 세트"
      url: https://shops.example/sebluna-music/products/item-10157000006006
      price: 13400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: shopify-10157000006007-event-day
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006007" }
    expect:
      title: "[08/17] 압정나침반 대면 팬사인회"
      url: https://shops.example/sebluna-music/products/item-10157000006007
      price: 64100
      period: { startsAt: null, endsAt: null }
      category: fan_sign
      status: active
  - id: shopify-10157000006008-open-range
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006008" }
    expect:
      title: "[2026.07.21~] 호두잠수함 대면 팬사인회"
      url: https://shops.example/sebluna-music/products/item-10157000006008
      price: 40600
      period: { startsAt: "2026-07-21T00:00:00+09:00", endsAt: null }
      category: fan_sign
      status: active
  - id: shopify-10157000006009-merchandise
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006009" }
    expect:
      title: 양파행성단 아크릴 키링
      url: https://shops.example/sebluna-music/products/item-10157000006009
      price: 41400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: shopify-10157000006010-album
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006010" }
    expect:
      title: 단추기상대 - 싱글 4집 [Paper Turnip]
      url: https://shops.example/sebluna-music/products/item-10157000006010
      price: 68200
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: shopify-10157000006011-merchandise
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006011" }
    expect:
      title: 굴뚝기상대 슬로건 타월
      url: https://shops.example/sebluna-music/products/item-10157000006011
      price: 15100
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: shopify-10157000006012-album
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006012" }
    expect:
      title: 풀무오로라 - 정규 2집 [Paper Turnip]
      url: https://shops.example/sebluna-music/products/item-10157000006012
      price: 25500
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: shopify-10157000006013-merchandise
    page: pages/sebluna-music.json
    source: sebluna-music
    url: https://shops.example/sebluna-music/products.json?page=1
    params: { platform: shopify }
    record: { id: "10157000006013" }
    expect:
      title: 주판나침반 공식 응원봉
      url: https://shops.example/sebluna-music/products/item-10157000006013
      price: 40900
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3407000-merchandise
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407000" }
    expect:
      title: 주판나침반 포토카드 세트
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407000&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 33800
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3407001-live-range
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407001" }
    expect:
      title: "[2026. 7. 29 ~ 2026. 8. 11] 순무잠수함 1:1 영통 이벤트"
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407001&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 29600
      period: { startsAt: "2026-07-29T00:00:00+09:00", endsAt: "2026-08-11T23:59:59+09:00" }
      category: video_call
      status: active
  - id: makeshop-3407002-sold-out-mark
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407002" }
    expect:
      title: 압정행성단 포토북
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407002&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 68400
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: makeshop-3407003-deadline
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407003" }
    expect:
      title: "[응모 마감 2026.08.13] 호두기상대 1:1 영상통화 팬사인회"
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407003&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 29600
      period: { startsAt: null, endsAt: "2026-08-13T23:59:59+09:00" }
      category: video_call
      status: active
  - id: makeshop-3407004-closed-range
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407004" }
    expect:
      title: "[2026. 7. 9 ~ 2026. 8. 1] 양파오로라 FAN SIGN EVENT"
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407004&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 13700
      period: { startsAt: "2026-07-09T00:00:00+09:00", endsAt: "2026-08-01T23:59:59+09:00" }
      category: fan_sign
      status: expired
  - id: makeshop-3407005-album
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407005" }
    expect:
      title: 단추나침반 - 미니 3집 [Paper Turnip]
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407005&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 32700
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3407006-sold-out-prefix
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407006" }
    expect:
      title: "[품절] 굴뚝나침반 아크릴 키링"
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407006&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 64600
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: sold_out
  - id: makeshop-3407007-event-day
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407007" }
    expect:
      title: "[08/24] 풀무잠수함 FAN SIGN EVENT"
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407007&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 56400
      period: { startsAt: null, endsAt: null }
      category: fan_sign
      status: active
  - id: makeshop-3407008-merchandise
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407008" }
    expect:
      title: 주판행성단 포토카드 세트
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407008&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 65700
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3407009-price-on-request
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407009" }
    expect:
      title: 순무기상대 시즌 그리팅
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407009&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: null
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3407010-album
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407010" }
    expect:
      title: 압정오로라 - 미니 3집 [Salty Ladle]
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407010&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 33700
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3407011-merchandise
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407011" }
    expect:
      title: 호두나침반 포토북
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407011&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 50300
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3407012-merchandise
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407012" }
    expect:
      title: 양파잠수함 아크릴 키링
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407012&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 22700
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
  - id: makeshop-3407013-merchandise
    page: pages/tovrani-music.html
    source: tovrani-music
    url: https://shops.example/tovrani-music/shop/shopbrand.html?xcode=009&type=Y
    params: { platform: makeshop }
    record: { id: "3407013" }
    expect:
      title: 단추행성단 포토카드 세트
      url: https://shops.example/tovrani-music/shop/shopdetail.html?branduid=3407013&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D
      price: 25700
      period: { startsAt: null, endsAt: null }
      category: merchandise
      status: active
