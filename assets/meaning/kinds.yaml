# Kinds of everyday things, with examples. The lists are model-written.
# Lessons are worded with these names, and the meaning encoder is meta-trained on them.
# A kind whose name is in brackets is only trained on.
format: 1
groups:
  everyday:
    fruit: apple, pear, banana, plum, mango, grapes, kiwi, lemon, apricot, strawberry, watermelon, pineapple, orange, cherry, tangerine, fig
    vegetables: carrot, broccoli, onion, potato, celery, spinach, bell pepper, cucumber, cabbage, garlic, asparagus, green beans, squash, kale
    snacks: potato chips, pretzels, popcorn, granola bar, crackers, trail mix, tortilla chips, peanuts, rice cakes, beef jerky, Pringles, cashews
    sweets: lollipop, chocolate bar, toffee, gummy bears, licorice, marshmallow, jelly beans, fudge, candy cane, M&Ms, chewing gum, mints
    baked goods: baguette, croissant, muffin, bagel, loaf of bread, scone, doughnut, cupcake, brownie, dinner roll, apple pie, cookie
    meat: steak, pork chop, chicken breast, sausage, bacon, ham, ground beef, salami, lamb leg, turkey slices, meatballs, salmon fillet
    dairy: milk, butter, cheddar, yogurt, sour cream, mozzarella, cream cheese, kefir, whipped cream, cottage cheese, brie, eggnog
    drinks: cola, orange juice, lemonade, iced tea, bottled water, beer, red wine, energy drink, Sprite, ginger ale, smoothie, cider
    spices: paprika, cumin, black pepper, cinnamon, oregano, turmeric, nutmeg, salt, chili powder, thyme, bay leaves, cloves
    condiments: ketchup, mustard, mayonnaise, soy sauce, hot sauce, relish, vinegar, salad dressing, barbecue sauce, jam, honey, salsa
    dry goods: rice, flour, spaghetti, oats, lentils, sugar, cereal, couscous, dried beans, cornmeal, quinoa, macaroni
    cutlery: fork, spoon, butter knife, teaspoon, steak knife, chopsticks, soup spoon, dessert fork, spork, tablespoon
    kitchen utensils: spatula, whisk, ladle, tongs, peeler, grater, can opener, rolling pin, garlic press, colander, corkscrew, potato masher
    cookware: frying pan, saucepan, wok, stockpot, baking tray, skillet, Dutch oven, roasting pan, muffin tin, griddle, steamer, pot lid
    dishes: dinner plate, bowl, saucer, mug, teacup, platter, soup bowl, side plate, ramekin, teapot, gravy boat, serving dish
    glassware: wine glass, tumbler, goblet, beer glass, shot glass, decanter, carafe, glass jar, highball glass, beaker, brandy snifter, vase
    appliances: toaster, blender, kettle, microwave, coffee maker, rice cooker, food processor, hand mixer, air fryer, juicer, iron, slow cooker
    electronics: laptop, phone, tablet, remote control, headphones, camera, keyboard, computer mouse, speaker, smartwatch, game controller, router, Kindle, charger, USB cable
    clothes: shirt, jeans, sweater, skirt, jacket, dress, shorts, hoodie, socks, pajamas, blouse, leggings, coat, underwear, T-shirt, trousers
    shoes: sneakers, boots, sandals, slippers, loafers, high heels, flip-flops, clogs, running shoes, Oxfords, moccasins, wellingtons
    accessories: belt, scarf, sunglasses, baseball cap, tie, gloves, beanie, headband, watch, hair clip, bandana, sun hat
    jewellery: necklace, earrings, bracelet, ring, brooch, pendant, anklet, cufflinks, locket, bangle, gold chain, tiara
    bags: backpack, handbag, tote bag, suitcase, briefcase, duffel bag, purse, satchel, messenger bag, clutch, wallet, fanny pack
    linens: bed sheet, pillowcase, blanket, bath towel, duvet, quilt, washcloth, tablecloth, pillow, hand towel, comforter, cushion
    toys: teddy bear, doll, toy truck, building blocks, yo-yo, action figure, rubber duck, spinning top, kite, rattle, water pistol, Nerf gun, slinky, train set
    games: chess set, Monopoly, playing cards, dominoes, jigsaw puzzle, dice, checkers, Scrabble, Uno, backgammon, Jenga, poker chips
    sports equipment: tennis racket, basketball, baseball bat, football, golf club, hockey stick, dumbbell, yoga mat, jump rope, skateboard, shin guards, frisbee
    books: novel, textbook, dictionary, cookbook, atlas, paperback, comic book, biography, encyclopedia, magazine, picture book, travel guide
    papers: letter, receipt, invoice, envelope, postcard, tax form, bank statement, flyer, newspaper, homework, contract, junk mail
    stationery: pen, pencil, eraser, stapler, ruler, notebook, paper clips, highlighter, sticky notes, binder, hole punch, tape dispenser
    art supplies: paintbrush, watercolors, canvas, crayons, palette, sketchbook, pastels, easel, glitter, modelling clay, yarn, acrylic paint
    tools: hammer, screwdriver, wrench, pliers, drill, saw, tape measure, chisel, spirit level, Allen key, clamp, utility knife
    fasteners: screw, nail, bolt, hex nut, washer, rivet, wall anchor, zip tie, hinge, bracket, thumbtack, cotter pin
    garden tools: trowel, rake, pruning shears, watering can, hoe, shovel, garden hose, weeder, spade, sprinkler
    plants: fern, cactus, orchid, succulent, tulip, rose, bonsai, ivy, aloe vera, sunflower, spider plant, daisy
    cleaning supplies: sponge, bleach, dish soap, mop, duster, scrub brush, laundry detergent, window cleaner, disinfectant wipes, dustpan, Windex, steel wool
    toiletries: toothbrush, shampoo, soap, razor, deodorant, toothpaste, comb, dental floss, conditioner, mouthwash, body lotion, cotton swabs
    cosmetics: lipstick, mascara, eyeliner, foundation, nail polish, blush, perfume, eyeshadow, concealer, lip gloss, face powder, makeup brush
    medicines: aspirin, cough syrup, ibuprofen, bandages, vitamins, antibiotics, inhaler, eye drops, thermometer, antacid, Tylenol, gauze
    rubbish: candy wrapper, banana peel, used tissue, apple core, crumpled napkin, eggshells, empty crisp packet, orange rind, cigarette butt, used tea bag, coffee grounds, dirty paper plate
    recyclables: soda can, plastic bottle, cardboard box, milk jug, tin can, empty wine bottle, egg carton, cereal box, paper bag, empty jam jar, yogurt tub, juice carton
    ornaments: figurine, picture frame, candle, snow globe, statuette, wreath, trophy, candlestick, bauble, wind chime, seashell, painting
    musical instruments: guitar, violin, flute, harmonica, tambourine, trumpet, ukulele, drum, recorder, clarinet, maracas, saxophone
    pet supplies: dog leash, cat food, collar, chew toy, litter scoop, dog treats, birdseed, fish food, pet brush, scratching post
    baby things: pacifier, diaper, baby bottle, bib, teething ring, onesie, baby wipes, sippy cup, swaddle, baby formula
    lab equipment: test tube, pipette, petri dish, flask, microscope slide, burette, centrifuge tube, vial, Bunsen burner, graduated cylinder
    machine parts: gear, bearing, shaft, pulley, spring, gasket, piston, bushing, valve, sprocket, motor, coupling
    electronic components: resistor, capacitor, circuit board, transistor, LED, microchip, relay, diode, fuse, sensor module, battery, switch
  material:
    plastic things: plastic cup, plastic fork, plastic bucket, plastic ruler, plastic comb, plastic tray, polythene bag, Tupperware, PVC pipe, plastic hanger, acrylic stand, plastic bowl
    metal things: metal cup, steel fork, tin bucket, steel ruler, iron key, aluminum tray, copper pan, brass bell, metal pipe, wire hanger, aluminum foil, stainless steel bowl
    wooden things: wooden cup, wooden fork, oak barrel, wooden ruler, bamboo comb, wood tray, pine plank, walnut box, wooden dowel, wooden hanger, cutting board, wooden bowl
    glass things: glass cup, glass straw, glass bottle, glass lid, crystal ball, glass tray, light bulb, mirror, glass tube, glass marble, mason jar, glass bowl
    paper things: paper cup, paper straw, cardboard tube, paper towel, paper plate, cardboard tray, napkin, tissue paper, paper envelope, paper lantern, index card, paper bowl
    ceramics: ceramic cup, porcelain spoon, clay pot, china plate, ceramic tile, stoneware jug, porcelain doll, terracotta planter, earthenware dish, ceramic bowl
    fabrics: cotton bag, wool rug, linen napkin, silk ribbon, felt pad, cloth rag, canvas tote, denim apron, velvet pouch, fleece throw
    rubber things: rubber band, rubber ball, silicone spatula, rubber gloves, rubber mat, latex balloon, rubber hose, silicone mould, rubber stamp, inner tube
  fabric:
    (cotton): cotton shirt, cotton socks, cotton dress, cotton trousers, cotton scarf, cotton sweater, cotton shorts, cotton blanket
    (wool): wool coat, wool socks, cashmere sweater, wool trousers, woolen scarf, merino shirt, tweed jacket, wool blanket
    (silk): silk shirt, silk stockings, silk dress, satin trousers, silk scarf, silk robe, silk tie, satin pillowcase
    (leather): leather jacket, leather gloves, leather skirt, leather trousers, suede vest, leather belt, leather boots, suede coat
  shade:
    (light): white shirt, cream sweater, beige trousers, white socks, light blue dress, pale pink blouse, yellow skirt, ivory jacket, light gray hoodie, white towel, tan shorts, pastel scarf
    (dark): black shirt, navy sweater, dark brown trousers, black socks, dark blue dress, maroon blouse, charcoal skirt, brown jacket, dark green hoodie, black towel, dark gray shorts, burgundy scarf
  colour:
    (red): red shirt, red cup, red ball, red pen, crimson scarf, red block, red socks, red folder
    (blue): blue shirt, blue cup, blue ball, blue pen, navy scarf, blue block, blue socks, blue folder
    (green): green shirt, green cup, green ball, green pen, olive scarf, green block, green socks, green folder
    (yellow): yellow shirt, yellow cup, yellow ball, yellow pen, golden scarf, yellow block, yellow socks, yellow folder
  cleanliness:
    dirty things: dirty plate, used fork, stained shirt, muddy boots, greasy pan, soiled towel, dirty socks, used mug, sweaty T-shirt, unwashed bowl
    clean things: clean plate, unused fork, fresh shirt, polished boots, clean pan, folded towel, clean socks, washed mug, ironed T-shirt, spotless bowl
  fullness:
    empty things: empty bottle, empty can, empty jar, empty box, empty carton, finished tube of toothpaste, crushed soda can, empty chip bag
    (full): full bottle, unopened can, jar of pickles, box of cereal, carton of milk, new tube of toothpaste, sealed can of soda, bag of chips
  soundness:
    broken things: broken cup, cracked plate, torn shirt, dead battery, snapped pencil, rotten apple, moldy bread, ripped book, expired milk, chipped glass
    (sound): cup, plate, shirt, new battery, pencil, fresh apple, bread, book, fresh milk, drinking glass
  bulk:
    (large): large box, big bowl, large pot, giant teddy bear, big ball, large plate, oversized book, big towel
    (small): small box, little bowl, small pot, tiny teddy bear, mini ball, small plate, pocket book, small towel
  season:
    winter clothes: parka, mittens, wool hat, snow boots, thermal leggings, down jacket, earmuffs, fleece, turtleneck, ski pants, overcoat, thick socks
    summer clothes: tank top, sundress, swimsuit, shorts, straw hat, sandals, bikini, linen shirt, swim trunks, crop top, Hawaiian shirt, visor
  occasion:
    formal clothes: suit, tuxedo, evening gown, dress shirt, bow tie, blazer, waistcoat, slacks, cocktail dress, dress shoes, pencil skirt, necktie
    casual clothes: T-shirt, jeans, hoodie, cargo shorts, flannel shirt, denim jacket, polo shirt, overalls, sweatshirt, canvas shoes
    sportswear: gym shorts, sports bra, tracksuit, yoga pants, jersey, cycling shorts, running tights, sweatband, leotard, cleats
    nightwear: pajamas, nightgown, bathrobe, sleep mask, nightshirt, dressing gown, bed socks, pajama bottoms
  garment:
    shirts: T-shirt, blouse, polo shirt, dress shirt, tank top, flannel shirt, tunic, long-sleeve shirt, button-down, camisole
    trousers: jeans, chinos, slacks, sweatpants, cargo pants, leggings, corduroys, joggers, shorts, capris
    coats: raincoat, parka, blazer, trench coat, windbreaker, leather jacket, peacoat, anorak, bomber jacket, overcoat
    sweaters: cardigan, pullover, jumper, turtleneck, hoodie, sweatshirt, knit sweater, sweater vest
    underwear: boxers, briefs, bra, panties, undershirt, long johns, thong, slip
    socks: ankle socks, knee socks, wool socks, stockings, tights, crew socks, dress socks, tube socks
    dresses: sundress, gown, maxi dress, miniskirt, wrap dress, pleated skirt, cocktail dress, pinafore
    hats: cap, beanie, fedora, beret, sun hat, bucket hat, cowboy hat, top hat
  storage:
    perishables: milk, raw chicken, lettuce, yogurt, eggs, leftovers, fresh fish, berries, cheese, tofu, deli ham, hummus
    canned food: canned beans, tin of tuna, canned soup, can of corn, canned peaches, tinned tomatoes, sardine tin, Spam
    frozen food: ice cream, frozen peas, popsicle, frozen pizza, ice cubes, fish fingers, sorbet, frozen waffles
  plaything:
    stuffed toys: teddy bear, plush rabbit, stuffed elephant, rag doll, plush dinosaur, hand puppet, stuffed dog, cuddly lamb
    toy vehicles: toy truck, model train, toy plane, Hot Wheels, toy boat, RC car, toy tractor, toy fire engine
    balls: tennis ball, football, baseball, beach ball, golf ball, volleyball, bouncy ball, ping pong ball
    puzzles: jigsaw, tangram, sudoku book, crossword, puzzle cube, sliding puzzle, maze game, brain teaser
  reading:
    (fiction): novel, fairy tale, mystery novel, Harry Potter, comic book, fantasy book, Moby Dick, short stories
    (reference): dictionary, math textbook, atlas, encyclopedia, manual, physics book, thesaurus, history textbook
    magazines: fashion magazine, newspaper, National Geographic, sports magazine, journal, catalogue, Vogue, newsletter
  edge:
    sharp things: knife, scissors, razor blade, needle, box cutter, cleaver, scalpel, saw, skewer, axe
    (blunt): spoon, eraser, comb, spool, tape, spatula, cotton ball, mallet, straw, ladle
  broad:
    food: apple, bread, cheese, steak, rice, carrot, cookie, pizza, sandwich, egg, soup, noodles, peanuts, salmon
    containers: box, jar, basket, bucket, bottle, tin, crate, tub, carton, canister, lunch box, flask
    furniture: chair, stool, table, shelf, lamp, bench, desk, cabinet, ottoman, nightstand
    (clothing): shirt, sock, hat, coat, glove, skirt, scarf, vest, apron, robe
    (devices): phone, radio, torch, clock, fan, printer, calculator, hair dryer, projector, electric razor
