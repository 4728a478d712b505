# The names that learned perception knows without being told. The list is model-written.
# After a change, run scripts/embed_names.py.
format: 1
containers: bowl, plate, basket, tray, bin, frying pan, saucepan, colander, saucer, baking dish, storage box, dish rack, pot
surroundings: wall, floor, table top, shadow, robot arm, human hand, chair, curtain
things:
  fruit: apple, banana, orange, lemon, lime, pear, peach, plum, strawberry, grapes, kiwi, mango, pineapple, avocado, melon, pomegranate
  vegetables: tomato, carrot, potato, onion, garlic, bell pepper, chili pepper, cucumber, broccoli, corn, eggplant, mushroom, cabbage, pumpkin, zucchini
  food: bread, bread roll, croissant, doughnut, muffin, cookie, sandwich, egg, cheese, sausage, cake, chocolate bar, candy, butter
  packets: cereal box, cracker box, cookie box, sugar box, pasta box, tea box, snack box, granola bar box, pudding box, gelatin box, milk carton, juice carton, egg carton, bag of chips, snack bag, instant noodles, yogurt cup, chewing gum
  cans and jars: soda can, soup can, tuna can, canned meat, tin can, coffee can, chips can, jar, jam jar, peanut butter jar, spice jar, salt shaker
  bottles: bottle, water bottle, soda bottle, juice bottle, milk bottle, wine bottle, beer bottle, ketchup bottle, mustard bottle, mayonnaise bottle, sauce bottle, salad dressing bottle, oil bottle, thermos, baby bottle
  drinking: mug, cup, paper cup, drinking glass, wine glass, pitcher, teapot, kettle, coffee pot, coaster, lid
  utensils: fork, spoon, knife, spatula, ladle, whisk, tongs, peeler, grater, can opener, chopsticks, rolling pin, cutting board, funnel, food container, lunch box
  cleaning: sponge, scrub brush, dish soap, detergent bottle, bleach bottle, spray bottle, aerosol can, wipes canister, paper towel roll, toilet paper, tissue box, pack of tissues, towel, dustpan, lint roller, clothespin, plastic bag
  bathroom: toothbrush, toothpaste, bar of soap, soap dispenser, shampoo bottle, lotion bottle, tube of cream, deodorant, comb, hairbrush, razor, hair dryer, perfume bottle, lipstick, pill bottle, medicine box, hand sanitizer, face mask
  office: pen, pencil, marker, eraser, ruler, scissors, stapler, hole punch, glue stick, glue bottle, roll of tape, tape dispenser, binder clip, sticky notes, notebook, book, binder, envelope, calculator, pencil case, pen holder, cardboard box, box of crayons, whiteboard eraser
  electronics: phone, tablet, laptop, keyboard, computer mouse, remote control, game controller, headphones, camera, webcam, speaker, charger, cable, battery, power strip, usb stick, hard drive, circuit board, light bulb, flashlight, alarm clock, watch, lamp, toaster
  tools: hammer, screwdriver, wrench, pliers, power drill, clamp, tape measure, utility knife, saw, paintbrush, glue gun, hex key, bolt, nut, gear, pipe fitting, metal bracket, padlock, keys, rope, chain, safety goggles, spool
  toys: toy block, wooden block, foam brick, lego brick, dice, rubik's cube, toy car, toy truck, toy airplane, toy train, toy animal, toy dinosaur, toy robot, toy gun, rubber duck, teddy bear, stuffed toy, doll, figurine, playing cards
  sports: ball, tennis ball, baseball, golf ball, soccer ball, football, table tennis paddle, shuttlecock, dumbbell
  clothes: shoe, slipper, sock, glove, cap, hat, shirt, belt, glasses, sunglasses, glasses case, wallet, handbag, umbrella
  home: vase, candle, potted plant, flower, picture frame, watering can, lighter, matchbox, coin
  furniture: cabinet, chest of drawers, stove, microwave, coffee machine, wine rack, shelf
  laboratory: beaker, flask, test tube, petri dish, pipette, syringe
