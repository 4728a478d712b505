# Model-written and model-labelled wordings, for tuning.
format: 1
scenes:
  # 1. Kitchen
  - compartments: {bowl: [0.2, 0.2, 0.07], tray: [0.24, 0.2, 0.02], bin: [0.16, 0.16, 0.14], drawer: [0.2, 0.18, 0.12]}
    several: true
    states: [drawer closed]
    at: {bowl: [0.62, 0.32], tray: [0.62, -0.32], bin: [0.28, 0.46], drawer: [0.28, -0.46], apple: [0.42, 0.16], banana: [0.72, 0.0], mug: [0.42, -0.16], sponge: [0.25, 0.0], soda can: [0.42, 0.0], spoon: [0.62, 0.32]}
    objects:
      - {name: apple, colour: red, shape: cylinder, size: [0.06, 0.06, 0.06]}
      - {name: banana, colour: yellow, shape: box, size: [0.035, 0.14, 0.035]}
      - {name: mug, colour: white, shape: cylinder, size: [0.07, 0.07, 0.08]}
      - {name: sponge, colour: green, shape: box, size: [0.05, 0.08, 0.03]}
      - {name: soda can, colour: blue, shape: cylinder, size: [0.055, 0.055, 0.1]}
      - {name: spoon, colour: grey, shape: box, size: [0.02, 0.1, 0.02], place: bowl}
    wordings:
      - {kind: plain, say: "apple -> bowl", goal: [apple in bowl]}
      - {kind: plain, say: "Morning! Would you pop the mug on the tray for me?", goal: [mug in tray]}
      - {kind: plain, say: "open up the drawer", goal: [drawer open]}
      - {kind: plain, say: "That sponge has seen better days. Into the bin with it.", goal: [sponge in bin]}
      - {kind: plain, say: "Take the spoon out of the bowl and leave it on the table.", goal: [spoon on table]}
      - {kind: relation, say: "just leave the sponge by the bin", goal: [sponge next to bin]}
      - {kind: relation, say: "Could you set the banana down to the left of the apple?", goal: [banana left of apple]}
      - {kind: relation, say: "Slide the mug over so it's beside the tray.", goal: [mug next to tray by pushing]}
      - {kind: relation, say: "sponge behind the banana pls", goal: [sponge behind banana]}
      - {kind: relation, say: "Rest the spoon on top of the sponge.", goal: [spoon on sponge]}
      - {kind: meaning, say: "All the fruit belongs in the bowl.", goal: [apple in bowl, banana in bowl]}
      - {kind: meaning, say: "stick the cup on the tray", goal: [mug in tray]}
      - {kind: meaning, say: "I'm thirsty, put something fizzy on the tray.", goal: [soda can in tray]}
      - {kind: meaning, say: "Throw the soda can away.", goal: [soda can in bin]}
      - {kind: meaning, say: "Cutlery goes in the drawer, please.", goal: [spoon in drawer]}
      - {kind: choice, say: "Put a piece of fruit on the tray, I don't mind which.", goal: [apple in tray], also: [[banana in tray]]}
      - {kind: choice, say: "the sponge can go in the drawer or on the tray, up to you", goal: [sponge in drawer], also: [[sponge in tray]]}
      - {kind: choice, say: "Either the mug or the soda can on the tray. Just one.", goal: [mug in tray], also: [[soda can in tray]]}
      - {kind: description, say: "Whatever's between the apple and the mug goes in the bin.", goal: [soda can in bin]}
      - {kind: description, say: "Put the thing nearest you on the tray.", goal: [sponge in tray]}
      - {kind: description, say: "move what's in the bowl to the drawer", goal: [spoon in drawer]}
      - {kind: description, say: "The fruit that's further from you should go in the bowl.", goal: [banana in bowl]}
      - {kind: negation, say: "Banana in the bowl, not the apple.", goal: [banana in bowl]}
      - {kind: negation, say: "Put the mug away, but not in the bin.", goal: [mug in cupboard, mug not in bin]}
      - {kind: negation, say: "I don't want the spoon in the bowl.", goal: [spoon not in bowl]}
      - {kind: negation, say: "Don't bin the sponge, it's still good. Put it in the drawer.", goal: [sponge in drawer]}
      - {kind: condition, say: "If there's a fork out, put the mug in the drawer.", goal: []}
      - {kind: condition, say: "If you can see a banana, the apple goes on the tray.", goal: [apple in tray]}
      - {kind: condition, say: "Put the apple in the bowl if it's got nothing in it, otherwise on the tray.", goal: [apple in tray]}
      - {kind: order, say: "Mug on the tray first, then the banana.", goal: [mug in tray, banana in tray after mug]}
      - {kind: order, say: "Before you put the apple in the bowl, move the spoon to the tray.", goal: [spoon in tray, apple in bowl after spoon]}
      - {kind: correction, say: "Put the apple in the bin, sorry, I mean the bowl.", goal: [apple in bowl]}
      - {kind: correction, say: "grab the mug, no wait, the sponge, and put it in the drawer", goal: [sponge in drawer]}
      - {kind: manner, say: "Put the banana in the bowl gently, it bruises.", goal: [banana in bowl gently]}
      - {kind: manner, say: "The soda can is slippery. Get it onto the tray.", goal: [soda can in tray firmly]}
      - {kind: manner, say: "mug on the tray, and go easy, it's fragile", goal: [mug in tray gently]}
      - {kind: follow-up, after: ["Put the apple in the bowl."], say: "and the banana too", goal: [banana in bowl]}
      - {kind: follow-up, after: ["Put the mug in the drawer."], say: "Actually, put it on the tray instead.", goal: [mug in tray]}
      - {kind: follow-up, after: ["Put that piece of fruit on the tray."], say: "the banana", goal: [banana in tray]}
      - {kind: typo, say: "put teh bananna in the bowl", goal: [banana in bowl]}
      - {kind: ambiguous, say: "Put it over there.", goal: refuse}
      - {kind: impossible, say: "Leave the soda can on top of the drawer.", goal: refuse}
      - {kind: impossible, say: "Put the apple in the bowl and pass me the banana.", goal: refuse}
      - {kind: impossible, say: "Pour the soda into the mug.", goal: refuse}
      - {kind: impossible, say: "rinse the mug and put it on the tray", goal: refuse}
      - {kind: impossible, say: "Put the sponge under the tray.", goal: refuse}
      - {kind: impossible, say: "The green apple goes in the bowl.", goal: refuse}
      - {kind: impossible, say: "Put the banana peel in the bin.", goal: refuse}
      - {kind: impossible, say: "In ten minutes, put the mug on the tray.", goal: refuse}
      - {kind: impossible, say: "put half the apple in the bowl", goal: refuse}

  # 2. Desk
  - compartments: {organiser: [0.18, 0.18, 0.08], tray: [0.26, 0.22, 0.02], wastebasket: [0.16, 0.16, 0.15], drawer: [0.22, 0.2, 0.1]}
    several: true
    states: [drawer open]
    at: {organiser: [0.64, 0.36], tray: [0.64, -0.36], wastebasket: [0.24, 0.5], drawer: [0.24, -0.5], pen: [0.42, 0.28], pen 2: [0.42, -0.26], pencil: [0.24, 0.0], eraser: [0.42, 0.22], notebook: [0.56, 0.0], phone: [0.75, 0.0], stapler: [0.64, -0.36]}
    objects:
      - {name: pen, colour: blue, shape: box, size: [0.12, 0.015, 0.015]}
      - {name: pen 2, colour: red, shape: box, size: [0.12, 0.015, 0.015]}
      - {name: pencil, colour: yellow, shape: box, size: [0.13, 0.012, 0.012]}
      - {name: eraser, colour: pink, shape: box, size: [0.04, 0.025, 0.015]}
      - {name: notebook, colour: green, shape: box, size: [0.15, 0.1, 0.025]}
      - {name: phone, colour: black, shape: box, size: [0.12, 0.06, 0.012]}
      - {name: stapler, colour: grey, shape: box, size: [0.1, 0.03, 0.04], place: tray}
    wordings:
      - {kind: plain, say: "pencil: organiser", goal: [pencil in organiser]}
      - {kind: plain, say: "I need to concentrate, so put my phone in the drawer and shut it.", goal: [phone in drawer, drawer closed]}
      - {kind: plain, say: "Could you close the drawer? I keep bumping into it.", goal: [drawer closed]}
      - {kind: plain, say: "notebook tray, eraser drawer", goal: [notebook in tray, eraser in drawer]}
      - {kind: plain, say: "The blue pen's dried out, so it can go in the wastebasket.", goal: [pen in wastebasket]}
      - {kind: relation, say: "Lay the phone on the notebook.", goal: [phone on notebook]}
      - {kind: relation, say: "I like having the pencil just to the right of the notebook, can you do that?", goal: [pencil right of notebook]}
      - {kind: relation, say: "push the eraser up next to the notebook", goal: [eraser next to notebook by pushing]}
      - {kind: relation, say: "Stapler in front of the organiser, thanks.", goal: [stapler in front of organiser]}
      - {kind: meaning, say: "Put everything you can write with in the organiser.", goal: [pen in organiser, pen 2 in organiser, pencil in organiser]}
      - {kind: meaning, say: "pop my mobile on the tray", goal: [phone in tray]}
      - {kind: meaning, say: "The rubber goes in the drawer.", goal: [eraser in drawer]}
      - {kind: meaning, say: "toss the pencil in the trash", goal: [pencil in wastebasket]}
      - {kind: meaning, say: "Please move the notepad to the drawer.", goal: [notebook in drawer]}
      - {kind: choice, say: "Put a pen on the tray, any pen.", goal: [pen in tray], also: [[pen 2 in tray]]}
      - {kind: choice, say: "both pens in the organiser", goal: [pen in organiser, pen 2 in organiser]}
      - {kind: choice, say: "I need the pencil and one of the pens in the drawer.", goal: [pencil in drawer, pen in drawer], also: [[pencil in drawer, pen 2 in drawer]]}
      - {kind: description, say: "The pen next to the eraser goes in the drawer.", goal: [pen in drawer]}
      - {kind: description, say: "put the pen on your right in the organiser", goal: [pen 2 in organiser]}
      - {kind: description, say: "Take the thing behind the notebook and put it in the drawer.", goal: [phone in drawer]}
      - {kind: description, say: "Whatever is sitting on the tray, move it into the organiser.", goal: [stapler in organiser]}
      - {kind: description, say: "that little pink thing can go on the tray", goal: [eraser in tray]}
      - {kind: negation, say: "Put the pen that isn't red on the tray.", goal: [pen in tray]}
      - {kind: negation, say: "Leave the phone alone and put the notebook in the drawer.", goal: [notebook in drawer]}
      - {kind: negation, say: "stow the eraser anywhere but the wastebasket", goal: [eraser in cupboard, eraser not in wastebasket]}
      - {kind: condition, say: "If the drawer's open, put the pencil in it.", goal: [pencil in drawer]}
      - {kind: condition, say: "Put the notebook on the tray unless the stapler is there.", goal: []}
      - {kind: condition, say: "Put the highlighter in the organiser, or the pencil if there isn't one.", goal: [pencil in organiser], also: [[highlighter else pencil in organiser]]}
      - {kind: condition, say: "if there's more than one pen, put the red one in the drawer", goal: [pen 2 in drawer]}
      - {kind: order, say: "Put the phone in the drawer after you've put the notebook in there.", goal: [notebook in drawer, phone in drawer after notebook]}
      - {kind: order, say: "pencil, red pen, eraser into the organiser, in that order", goal: [pencil in organiser, pen 2 in organiser after pencil, eraser in organiser after pen 2]}
      - {kind: correction, say: "Put the red pen, er, the blue pen on the tray.", goal: [pen in tray]}
      - {kind: correction, say: "Eraser in the wastebasket. Actually no, make that the organiser.", goal: [eraser in organiser]}
      - {kind: manner, say: "Carefully put the phone on the tray.", goal: [phone in tray gently]}
      - {kind: manner, say: "Get a firm grip on the stapler and put it in the drawer.", goal: [stapler in drawer firmly]}
      - {kind: manner, say: "set the phone softly on top of the notebook", goal: [phone on notebook gently]}
      - {kind: follow-up, after: ["Put the blue pen in the drawer."], say: "no, the other one", goal: [pen 2 in drawer]}
      - {kind: follow-up, after: ["Put the pencil in the organiser."], say: "Great, now do the same with the eraser.", goal: [eraser in organiser]}
      - {kind: follow-up, after: ["Put the pen on the tray."], say: "The red one.", goal: [pen 2 in tray]}
      - {kind: typo, say: "put the stapelr in the drawr", goal: [stapler in drawer]}
      - {kind: typo, say: "notbook on teh tray plz", goal: [notebook in tray]}
      - {kind: ambiguous, say: "The pen goes in the organiser.", goal: refuse}
      - {kind: impossible, say: "Sharpen the pencil and put it in the organiser.", goal: refuse}
      - {kind: impossible, say: "Put the phone in the drawer and lock it.", goal: refuse}
      - {kind: impossible, say: "slip the pencil inside the notebook", goal: refuse}
      - {kind: impossible, say: "Put the phone charger on the tray.", goal: refuse}
      - {kind: impossible, say: "Put the phone face down on the tray.", goal: refuse}
      - {kind: impossible, say: "Tear a page out of the notebook and put it in the wastebasket.", goal: refuse}
      - {kind: impossible, say: "all three pens in the drawer", goal: refuse}
      - {kind: impossible, say: "Did you put the eraser in the drawer?", goal: refuse}

  # 3. Playroom
  - compartments: {toy chest: [0.26, 0.22, 0.14], basket: [0.22, 0.22, 0.1], bucket: [0.16, 0.16, 0.12]}
    several: true
    states: [toy chest open]
    at: {toy chest: [0.26, 0.5], basket: [0.26, -0.48], bucket: [0.7, -0.36], red block: [0.48, 0.26], blue block: [0.48, 0.04], green block: [0.48, -0.18], ball: [0.24, 0.04], teddy bear: [0.74, 0.26], toy car: [0.66, 0.04], duck: [0.7, -0.36]}
    objects:
      - {name: red block, colour: red, shape: box, size: [0.07, 0.07, 0.07]}
      - {name: blue block, colour: blue, shape: box, size: [0.05, 0.05, 0.05]}
      - {name: green block, colour: green, shape: box, size: [0.03, 0.03, 0.03]}
      - {name: ball, colour: orange, shape: cylinder, size: [0.06, 0.06, 0.06]}
      - {name: teddy bear, colour: brown, shape: box, size: [0.06, 0.08, 0.12]}
      - {name: toy car, colour: white, shape: box, size: [0.08, 0.04, 0.03]}
      - {name: duck, colour: yellow, shape: box, size: [0.05, 0.04, 0.05], place: bucket}
    wordings:
      - {kind: plain, say: "ball in basket", goal: [ball in basket]}
      - {kind: plain, say: "Right, playtime's over. The blocks all go in the toy chest.", goal: [red block in toy chest, blue block in toy chest, green block in toy chest]}
      - {kind: plain, say: "can u put the teddy bear away", goal: [teddy bear in cupboard]}
      - {kind: plain, say: "Move the duck from the bucket to the basket, please.", goal: [duck in basket]}
      - {kind: plain, say: "toy car => bucket, thx", goal: [toy car in bucket]}
      - {kind: relation, say: "Stack the blue block on the red one.", goal: [blue block on red block]}
      - {kind: relation, say: "Build a tower: red block at the bottom, blue in the middle, green on top.", goal: [blue block on red block, green block on blue block]}
      - {kind: relation, say: "park the toy car alongside the basket", goal: [toy car next to basket]}
      - {kind: relation, say: "Without lifting it, push the green block to the left of the ball.", goal: [green block left of ball by pushing]}
      - {kind: relation, say: "The duck wants to sit in front of the teddy bear!", goal: [duck in front of teddy bear]}
      - {kind: meaning, say: "Put the stuffed animal in the basket.", goal: [teddy bear in basket]}
      - {kind: meaning, say: "cubes in the bucket", goal: [red block in bucket, blue block in bucket, green block in bucket]}
      - {kind: meaning, say: "The vehicle belongs in the toy box.", goal: [toy car in toy chest]}
      - {kind: meaning, say: "Would you drop the ball in the pail?", goal: [ball in bucket]}
      - {kind: meaning, say: "put the animals in the toy chest", goal: [teddy bear in toy chest, duck in toy chest]}
      - {kind: choice, say: "Put two blocks in the basket.", goal: [red block in basket, blue block in basket], also: [[red block in basket, green block in basket], [blue block in basket, green block in basket]]}
      - {kind: choice, say: "pick a block, any block, and drop it in the bucket", goal: [red block in bucket], also: [[blue block in bucket], [green block in bucket]]}
      - {kind: choice, say: "One of the other blocks should go on top of the red one. You choose.", goal: [blue block on red block], also: [[green block on red block]]}
      - {kind: description, say: "The biggest block goes in the basket.", goal: [red block in basket]}
      - {kind: description, say: "put the middle block in the toy chest", goal: [blue block in toy chest]}
      - {kind: description, say: "Put the smallest block on the largest one.", goal: [green block on red block]}
      - {kind: description, say: "Can you get the toy that's in the bucket and put it in the toy chest?", goal: [duck in toy chest]}
      - {kind: negation, say: "All the blocks except the blue one go in the basket.", goal: [red block in basket, green block in basket]}
      - {kind: negation, say: "Put the ball in the toy chest rather than the basket.", goal: [ball in toy chest]}
      - {kind: negation, say: "the duck shouldn't be in the bucket", goal: [duck not in bucket]}
      - {kind: negation, say: "Put the block that's neither red nor green in the bucket.", goal: [blue block in bucket]}
      - {kind: condition, say: "If the duck's in the bucket, put the ball in with it.", goal: [ball in bucket]}
      - {kind: condition, say: "if you find a doll, put it in the basket", goal: [], also: [[doll else nothing in basket]]}
      - {kind: condition, say: "If there's a purple block, put the toy car in the bucket. If not, put the toy car in the basket.", goal: [toy car in basket]}
      - {kind: order, say: "Start with the red block, then the blue, then the green, all into the toy chest.", goal: [red block in toy chest, blue block in toy chest after red block, green block in toy chest after blue block]}
      - {kind: order, say: "Teddy bear and ball go in the basket, teddy last.", goal: [ball in basket, teddy bear in basket after ball]}
      - {kind: order, say: "Get the toy car into the toy chest, and once that is done put the duck in the basket.", goal: [toy car in toy chest, duck in basket after toy car]}
      - {kind: correction, say: "put the green block on the blue... no, on the red block", goal: [green block on red block]}
      - {kind: correction, say: "Ball in the bucket. Scratch that, toy car in the bucket.", goal: [toy car in bucket]}
      - {kind: manner, say: "Be gentle with the teddy bear when you put it in the basket.", goal: [teddy bear in basket gently]}
      - {kind: manner, say: "duck into the toy chest, hold it tight, it's slippery", goal: [duck in toy chest firmly]}
      - {kind: follow-up, after: ["Put the red block in the basket."], say: "Now the other two blocks.", goal: [blue block in basket, green block in basket]}
      - {kind: follow-up, after: ["Put the block in the bucket."], say: "the smallest one", goal: [green block in bucket]}
      - {kind: follow-up, after: ["Put the duck on top of the block."], say: "red", goal: [duck on red block]}
      - {kind: typo, say: "put the gren blok in the baskte", goal: [green block in basket]}
      - {kind: ambiguous, say: "Put the block in the toy chest.", goal: refuse}
      - {kind: ambiguous, say: "move the ball", goal: refuse}
      - {kind: impossible, say: "Put the yellow block in the basket.", goal: refuse}
      - {kind: impossible, say: "Close the toy chest and sit the teddy bear on its lid.", goal: refuse}
      - {kind: impossible, say: "hide the ball underneath the bucket", goal: refuse}
      - {kind: impossible, say: "Put four blocks in the toy chest.", goal: refuse}
      - {kind: impossible, say: "Fill the bucket with water and put the ball in it.", goal: refuse}
      - {kind: impossible, say: "Put the blocks in the basket and give the teddy bear to Mia.", goal: refuse}
      - {kind: impossible, say: "Put the red block on the blue block and the blue block on the red block.", goal: refuse}
      - {kind: impossible, say: "take the wheels off the toy car and put them in the bucket", goal: refuse}

  # 4. Bathroom
  - compartments: {cabinet: [0.24, 0.2, 0.2], basket: [0.22, 0.2, 0.1], shelf: [0.16, 0.28, 0.02], bin: [0.15, 0.15, 0.15]}
    several: true
    states: [cabinet closed]
    at: {cabinet: [0.66, 0.4], basket: [0.26, 0.48], shelf: [0.68, -0.36], bin: [0.26, -0.48], toothbrush: [0.44, 0.2], toothpaste: [0.44, 0.14], soap: [0.24, 0.0], shampoo bottle: [0.68, 0.02], perfume bottle: [0.44, -0.22], razor: [0.68, -0.36], towel: [0.26, 0.48]}
    objects:
      - {name: toothbrush, colour: blue, shape: box, size: [0.14, 0.015, 0.015]}
      - {name: toothpaste, colour: red, shape: box, size: [0.12, 0.03, 0.03]}
      - {name: soap, colour: white, shape: box, size: [0.07, 0.045, 0.025]}
      - {name: shampoo bottle, colour: green, shape: cylinder, size: [0.055, 0.055, 0.16]}
      - {name: perfume bottle, colour: pink, shape: cylinder, size: [0.035, 0.035, 0.06]}
      - {name: razor, colour: black, shape: box, size: [0.1, 0.03, 0.015], place: shelf}
      - {name: towel, colour: yellow, shape: box, size: [0.12, 0.07, 0.04], place: basket}
    wordings:
      - {kind: plain, say: "Soap to shelf.", goal: [soap in shelf]}
      - {kind: plain, say: "Open the cabinet, put the razor inside and close it up again.", goal: [razor in cabinet, cabinet closed]}
      - {kind: plain, say: "hiya, toothbrush and toothpaste in the basket when you get a sec", goal: [toothbrush in basket, toothpaste in basket]}
      - {kind: plain, say: "I would be grateful if the shampoo bottle could be returned to the cabinet.", goal: [shampoo bottle in cabinet]}
      - {kind: plain, say: "get the towel out onto the table", goal: [towel on table]}
      - {kind: relation, say: "Keep the soap close to the shampoo bottle, would you? Right beside it.", goal: [soap next to shampoo bottle]}
      - {kind: relation, say: "put the razor to the right of the soap", goal: [razor right of soap]}
      - {kind: relation, say: "The perfume should stand in front of the cabinet.", goal: [perfume bottle in front of cabinet]}
      - {kind: relation, say: "Nudge the soap along until it's next to the basket.", goal: [soap next to basket by pushing]}
      - {kind: meaning, say: "Put the things I clean my teeth with on the shelf.", goal: [toothbrush in shelf, toothpaste in shelf]}
      - {kind: meaning, say: "the shaver's blunt, chuck it out", goal: [razor in bin]}
      - {kind: meaning, say: "Could the fragrance go in the cabinet?", goal: [perfume bottle in cabinet]}
      - {kind: meaning, say: "Stick the stuff for washing hair in the basket.", goal: [shampoo bottle in basket]}
      - {kind: meaning, say: "toothpaste in the garbage", goal: [toothpaste in bin]}
      - {kind: choice, say: "Put one of the bottles on the shelf.", goal: [shampoo bottle in shelf], also: [[perfume bottle in shelf]]}
      - {kind: choice, say: "Shelf or cabinet for the toothbrush, whichever's easier.", goal: [toothbrush in shelf], also: [[toothbrush in cabinet]]}
      - {kind: choice, say: "the two bottles go in the basket", goal: [shampoo bottle in basket, perfume bottle in basket]}
      - {kind: description, say: "Put the taller bottle in the cabinet.", goal: [shampoo bottle in cabinet]}
      - {kind: description, say: "the thing lying right next to the toothbrush goes on the shelf", goal: [toothpaste in shelf]}
      - {kind: description, say: "Move the soap to wherever the towel is.", goal: [soap in basket], also: [[soap next to towel]]}
      - {kind: description, say: "Bin whatever's on the shelf.", goal: [razor in bin]}
      - {kind: negation, say: "Not the toothbrush, just the toothpaste: into the cabinet.", goal: [toothpaste in cabinet]}
      - {kind: negation, say: "Put the soap away, only not on the shelf and not in the bin.", goal: [soap in cupboard, soap not in shelf, soap not in bin]}
      - {kind: negation, say: "No need to move the towel. The razor goes in the cabinet though.", goal: [razor in cabinet]}
      - {kind: condition, say: "If the cabinet is shut, put the perfume on the shelf.", goal: [perfume bottle in shelf]}
      - {kind: condition, say: "Unless there's a comb around, put the toothbrush in the basket.", goal: [toothbrush in basket]}
      - {kind: condition, say: "only if the razor is in the basket, move it to the cabinet", goal: []}
      - {kind: condition, say: "Put the shampoo on the shelf if we have any, otherwise the soap.", goal: [shampoo bottle in shelf], also: [[shampoo bottle else soap in shelf]]}
      - {kind: order, say: "Toothpaste goes in the cabinet before the toothbrush does.", goal: [toothpaste in cabinet, toothbrush in cabinet after toothpaste]}
      - {kind: order, say: "first bin the razor, and only then put the soap on the shelf", goal: [razor in bin, soap in shelf after razor]}
      - {kind: correction, say: "Put the toothbrush, oops, toothpaste in the bin.", goal: [toothpaste in bin]}
      - {kind: correction, say: "Put the soap in the basket, or rather next to it.", goal: [soap next to basket]}
      - {kind: correction, say: "shampoo on the shelf. hmm on second thought in the cabinet", goal: [shampoo bottle in cabinet]}
      - {kind: manner, say: "The perfume bottle breaks easily. Please put it on the shelf.", goal: [perfume bottle in shelf gently]}
      - {kind: manner, say: "Put the soap in the basket. Watch out, it's really slippery.", goal: [soap in basket firmly]}
      - {kind: manner, say: "Shampoo in the cabinet with a firm grip, and the perfume on the shelf, gently.", goal: [shampoo bottle in cabinet firmly, perfume bottle in shelf gently]}
      - {kind: follow-up, after: ["Put the toothbrush on the shelf."], say: "toothpaste as well", goal: [toothpaste in shelf]}
      - {kind: follow-up, after: ["Put the soap in the cabinet."], say: "Sorry, I meant the razor.", goal: [razor in cabinet]}
      - {kind: follow-up, after: ["Put the bottle in the basket."], say: "Oh, the shampoo, please.", goal: [shampoo bottle in basket]}
      - {kind: typo, say: "toothbursh in the cabnet", goal: [toothbrush in cabinet]}
      - {kind: ambiguous, say: "Can you put the bottle on the shelf?", goal: refuse}
      - {kind: impossible, say: "Put a blob of toothpaste on the toothbrush.", goal: refuse}
      - {kind: impossible, say: "Fold the towel in half and put it on the shelf.", goal: refuse}
      - {kind: impossible, say: "shampoo goes up on top of the cabinet", goal: refuse}
      - {kind: impossible, say: "Hang the towel above the basket.", goal: refuse}
      - {kind: impossible, say: "Put the soap in the sink.", goal: refuse}
      - {kind: impossible, say: "Put the razor in the cabinet once I've left the house.", goal: refuse}
      - {kind: impossible, say: "Empty the shampoo bottle into the bin.", goal: refuse}
      - {kind: impossible, say: "put the hairbrush and the soap in the basket", goal: refuse}
      - {kind: impossible, say: "Wipe the shelf with the towel.", goal: refuse}

  # 5. Breakfast
  - compartments: {tray: [0.28, 0.24, 0.02], plate: [0.18, 0.18, 0.02], sink: [0.26, 0.24, 0.12]}
    several: true
    at: {tray: [0.28, 0.5], plate: [0.5, 0.0], sink: [0.28, -0.5], mug: [0.52, 0.32], mug 2: [0.52, -0.32], glass: [0.24, 0.0], egg: [0.5, 0.0], croissant: [0.74, 0.06], juice carton: [0.61, -0.32], knife: [0.5, 0.14], fork: [0.28, 0.5]}
    objects:
      - {name: mug, colour: blue, shape: cylinder, size: [0.07, 0.07, 0.08]}
      - {name: mug 2, colour: blue, shape: cylinder, size: [0.07, 0.07, 0.08]}
      - {name: glass, colour: cyan, shape: cylinder, size: [0.055, 0.055, 0.1]}
      - {name: egg, colour: white, shape: cylinder, size: [0.04, 0.04, 0.05], place: plate}
      - {name: croissant, colour: brown, shape: box, size: [0.05, 0.1, 0.04]}
      - {name: juice carton, colour: orange, shape: box, size: [0.06, 0.06, 0.17]}
      - {name: knife, colour: grey, shape: box, size: [0.15, 0.018, 0.012]}
      - {name: fork, colour: grey, shape: box, size: [0.14, 0.022, 0.012], place: tray}
    wordings:
      - {kind: plain, say: "croissant > plate", goal: [croissant in plate]}
      - {kind: plain, say: "We're done with the mugs, they can go in the sink.", goal: [mug in sink, mug 2 in sink]}
      - {kind: plain, say: "On the tray I'd like the juice carton and the glass.", goal: [juice carton in tray, glass in tray]}
      - {kind: plain, say: "KNIFE IN THE SINK", goal: [knife in sink]}
      - {kind: plain, say: "um so could you like move the croissant onto the tray, cheers", goal: [croissant in tray]}
      - {kind: relation, say: "The fork goes on the right-hand side of the plate.", goal: [fork right of plate]}
      - {kind: relation, say: "put the glass down near the sink, not in it", goal: [glass next to sink], also: [[glass next to sink, glass not in sink]]}
      - {kind: relation, say: "Stand the juice carton behind the plate.", goal: [juice carton behind plate]}
      - {kind: relation, say: "Shove the glass over next to the tray.", goal: [glass next to tray by pushing]}
      - {kind: meaning, say: "Silverware in the sink, please.", goal: [knife in sink, fork in sink]}
      - {kind: meaning, say: "Put the pastry on the plate.", goal: [croissant in plate]}
      - {kind: meaning, say: "can I get the OJ on the tray", goal: [juice carton in tray]}
      - {kind: meaning, say: "I need something to cut with on the tray.", goal: [knife in tray]}
      - {kind: meaning, say: "The tumbler should go in the basin.", goal: [glass in sink]}
      - {kind: choice, say: "One mug on the tray, doesn't matter which.", goal: [mug in tray], also: [[mug 2 in tray]]}
      - {kind: choice, say: "Put one mug in the sink and the other on the tray.", goal: [mug in sink, mug 2 in tray], also: [[mug 2 in sink, mug in tray]]}
      - {kind: description, say: "left mug in the sink", goal: [mug in sink]}
      - {kind: description, say: "Put the mug that's by the juice carton on the tray.", goal: [mug 2 in tray]}
      - {kind: description, say: "The mug closest to the sink can go in it.", goal: [mug 2 in sink]}
      - {kind: description, say: "Move the tallest thing here onto the tray.", goal: [juice carton in tray]}
      - {kind: description, say: "whatever's in front of the plate, put it in the sink", goal: [glass in sink]}
      - {kind: negation, say: "Put the mugs in the sink but not the glass.", goal: [mug in sink, mug 2 in sink]}
      - {kind: negation, say: "The croissant doesn't go on the plate, it goes on the tray.", goal: [croissant in tray], also: [[croissant in tray, croissant not in plate]]}
      - {kind: negation, say: "Without touching the egg, put the knife in the sink.", goal: [knife in sink]}
      - {kind: negation, say: "Put the mug that is not next to the juice on the tray.", goal: [mug in tray]}
      - {kind: condition, say: "If you see a knife, put the glass in the sink.", goal: [glass in sink]}
      - {kind: condition, say: "Provided the plate is empty, put the croissant on it.", goal: []}
      - {kind: condition, say: "Milk on the tray if there is any, and if not the juice.", goal: [juice carton in tray], also: [[milk else juice carton in tray]]}
      - {kind: order, say: "Put the glass on the tray, followed by the juice carton.", goal: [glass in tray, juice carton in tray after glass]}
      - {kind: order, say: "Put the croissant on the plate, but first move the egg to the tray.", goal: [egg in tray, croissant in plate after egg]}
      - {kind: correction, say: "Put the fork in the sink. Not the fork, sorry, the knife.", goal: [knife in sink]}
      - {kind: correction, say: "the left mug, I mean the right one, goes on the tray", goal: [mug 2 in tray]}
      - {kind: manner, say: "Move the egg to the tray without cracking it.", goal: [egg in tray gently]}
      - {kind: manner, say: "glass in the sink, very delicately please", goal: [glass in sink gently]}
      - {kind: manner, say: "Hold the juice carton firmly and put it on the tray.", goal: [juice carton in tray firmly]}
      - {kind: follow-up, after: ["Put the left mug in the sink."], say: "And the other mug.", goal: [mug 2 in sink]}
      - {kind: follow-up, after: ["Put the glass on the tray."], say: "put the croissant there too", goal: [croissant in tray]}
      - {kind: follow-up, after: ["Put the mug in the sink."], say: "the one on the right", goal: [mug 2 in sink]}
      - {kind: typo, say: "put the crossant on the plaet", goal: [croissant in plate]}
      - {kind: typo, say: "knfie and frok into the sink", goal: [knife in sink, fork in sink]}
      - {kind: ambiguous, say: "put the blue mug on the tray", goal: refuse}
      - {kind: ambiguous, say: "Set the glass next to the mug.", goal: refuse}
      - {kind: impossible, say: "Warm up the croissant and put it on the plate.", goal: refuse}
      - {kind: impossible, say: "Put a glass of milk on the tray.", goal: refuse}
      - {kind: impossible, say: "crack the egg onto the plate", goal: refuse}
      - {kind: impossible, say: "Put the mugs in the sink and run the tap.", goal: refuse}
      - {kind: impossible, say: "Put the juice carton back in the fridge.", goal: refuse}
      - {kind: impossible, say: "Put the glass upside down on the tray.", goal: refuse}
      - {kind: impossible, say: "A slice of the croissant on the plate, please.", goal: refuse}
      - {kind: impossible, say: "Put the croissant on the tray and bring it up to my bedroom.", goal: refuse}

  # 6. Workbench
  - compartments: {toolbox: [0.28, 0.2, 0.12], tub: [0.16, 0.16, 0.08], crate: [0.24, 0.24, 0.14], bin: [0.16, 0.16, 0.15]}
    several: true
    states: [toolbox open]
    at: {toolbox: [0.66, 0.4], tub: [0.66, -0.38], crate: [0.24, 0.5], bin: [0.24, -0.5], hammer: [0.7, 0.04], screwdriver: [0.44, 0.24], wrench: [0.66, 0.4], battery: [0.24, 0.0], battery 2: [0.44, 0.0], battery 3: [0.44, -0.28], light bulb: [0.44, -0.21], wood block: [0.6, -0.14]}
    objects:
      - {name: hammer, colour: black, shape: box, size: [0.18, 0.04, 0.03]}
      - {name: screwdriver, colour: red, shape: box, size: [0.14, 0.025, 0.025]}
      - {name: wrench, colour: grey, shape: box, size: [0.14, 0.03, 0.015], place: toolbox}
      - {name: battery, colour: green, shape: cylinder, size: [0.025, 0.025, 0.05]}
      - {name: battery 2, colour: green, shape: cylinder, size: [0.025, 0.025, 0.05]}
      - {name: battery 3, colour: blue, shape: cylinder, size: [0.025, 0.025, 0.05]}
      - {name: light bulb, colour: white, shape: cylinder, size: [0.05, 0.05, 0.09]}
      - {name: wood block, colour: brown, shape: box, size: [0.07, 0.07, 0.04]}
    wordings:
      - {kind: plain, say: "hammer, toolbox", goal: [hammer in toolbox]}
      - {kind: plain, say: "Batteries live in the tub. Put them back there, would you?", goal: [battery in tub, battery 2 in tub, battery 3 in tub]}
      - {kind: plain, say: "shut the toolbox mate", goal: [toolbox closed]}
      - {kind: plain, say: "Transfer the wrench to the crate and the wood block to the bin.", goal: [wrench in crate, wood block in bin]}
      - {kind: plain, say: "I'm finished with the screwdriver, you can put it away.", goal: [screwdriver in cupboard]}
      - {kind: relation, say: "Stand the blue battery on the wood block.", goal: [battery 3 on wood block]}
      - {kind: relation, say: "wrench beside the hammer", goal: [wrench next to hammer]}
      - {kind: relation, say: "Push the wood block so that it ends up in front of the tub.", goal: [wood block in front of tub by pushing]}
      - {kind: relation, say: "Lay the screwdriver down on the hammer's left.", goal: [screwdriver left of hammer]}
      - {kind: meaning, say: "Put all the tools in the crate.", goal: [hammer in crate, screwdriver in crate, wrench in crate]}
      - {kind: meaning, say: "spanner in the tub please", goal: [wrench in tub]}
      - {kind: meaning, say: "The thing you bang nails in with goes in the toolbox.", goal: [hammer in toolbox]}
      - {kind: meaning, say: "That bit of timber is scrap. Put it in the rubbish.", goal: [wood block in bin]}
      - {kind: meaning, say: "Dispose of the bulb.", goal: [light bulb in bin]}
      - {kind: choice, say: "Put a couple of batteries in the tub.", goal: [battery in tub, battery 2 in tub], also: [[battery in tub, battery 3 in tub], [battery 2 in tub, battery 3 in tub]]}
      - {kind: choice, say: "just one green battery in the toolbox, either is fine", goal: [battery in toolbox], also: [[battery 2 in toolbox]]}
      - {kind: choice, say: "All three batteries go in the crate.", goal: [battery in crate, battery 2 in crate, battery 3 in crate]}
      - {kind: description, say: "The battery closest to you is dead, put it in the bin.", goal: [battery in bin]}
      - {kind: description, say: "put the battery beside the light bulb in the tub", goal: [battery 3 in tub]}
      - {kind: description, say: "Of the two green batteries, put the farther one in the toolbox.", goal: [battery 2 in toolbox]}
      - {kind: description, say: "Longest tool goes in the crate.", goal: [hammer in crate]}
      - {kind: negation, say: "Every battery apart from the blue one goes in the bin.", goal: [battery in bin, battery 2 in bin]}
      - {kind: negation, say: "Never mind the hammer, just get the screwdriver into the toolbox.", goal: [screwdriver in toolbox]}
      - {kind: negation, say: "put the tools that aren't in the toolbox in the crate", goal: [hammer in crate, screwdriver in crate]}
      - {kind: condition, say: "If the wrench is already in the toolbox, put the hammer in there too.", goal: [hammer in toolbox]}
      - {kind: condition, say: "Should the toolbox be closed, put the screwdriver in the crate.", goal: []}
      - {kind: condition, say: "if theres no drill, wood block goes in the crate", goal: [wood block in crate]}
      - {kind: condition, say: "Put the blue battery in the tub, as long as the tub's empty.", goal: [battery 3 in tub]}
      - {kind: order, say: "1. wood block in crate 2. hammer in crate 3. light bulb in tub. In that order.", goal: [wood block in crate, hammer in crate after wood block, light bulb in tub after hammer]}
      - {kind: order, say: "After putting the hammer in the toolbox, put the screwdriver in.", goal: [hammer in toolbox, screwdriver in toolbox after hammer]}
      - {kind: correction, say: "Put the batteries in the bin, well, only the blue one actually.", goal: [battery 3 in bin]}
      - {kind: correction, say: "hammer in the tub - wait no - crate", goal: [hammer in crate]}
      - {kind: manner, say: "Light bulb into the tub. Handle with care.", goal: [light bulb in tub gently]}
      - {kind: manner, say: "The wrench is all greasy, so grip it tightly and move it to the crate.", goal: [wrench in crate firmly]}
      - {kind: manner, say: "put the light bulb in the crate and dont squeeze it hard", goal: [light bulb in crate gently]}
      - {kind: follow-up, after: ["Put the hammer in the crate."], say: "Ditto the screwdriver.", goal: [screwdriver in crate]}
      - {kind: follow-up, after: ["Put the light bulb in the tub."], say: "Try that again, but gently.", goal: [light bulb in tub gently]}
      - {kind: follow-up, after: ["Put the green battery in the bin."], say: "The one nearest you.", goal: [battery in bin]}
      - {kind: typo, say: "put the screwdirver in the toolbx", goal: [screwdriver in toolbox]}
      - {kind: typo, say: "hamer intothe crate", goal: [hammer in crate]}
      - {kind: ambiguous, say: "The green battery goes in the tub.", goal: refuse}
      - {kind: impossible, say: "Hand me the wrench from the toolbox.", goal: refuse}
      - {kind: impossible, say: "Charge the batteries before you put them in the tub.", goal: refuse}
      - {kind: impossible, say: "put the screws in the tub", goal: refuse}
      - {kind: impossible, say: "Hold the light bulb over the crate.", goal: refuse}
      - {kind: impossible, say: "Put the hammer in the crate for five minutes.", goal: refuse}
      - {kind: impossible, say: "Hit the wood block with the hammer.", goal: refuse}
      - {kind: impossible, say: "Test the batteries and bin the flat ones.", goal: refuse}
      - {kind: impossible, say: "Slide the screwdriver beneath the toolbox.", goal: refuse}
      - {kind: impossible, say: "Lean the hammer against the crate at an angle.", goal: refuse}

  # 7. Groceries
  - compartments: {fridge: [0.26, 0.24, 0.22], bag: [0.22, 0.2, 0.16], small bowl: [0.12, 0.12, 0.05], large bowl: [0.22, 0.22, 0.08]}
    several: true
    states: [fridge closed]
    at: {fridge: [0.26, 0.52], bag: [0.26, -0.5], small bowl: [0.68, 0.34], large bowl: [0.68, -0.34], lemon: [0.46, 0.26], lemon 2: [0.46, -0.26], carrot: [0.25, 0.0], onion: [0.68, -0.34], milk carton: [0.74, 0.0], cheese: [0.46, 0.18], cereal box: [0.56, 0.0], jam jar: [0.42, -0.08]}
    objects:
      - {name: lemon, colour: yellow, shape: cylinder, size: [0.04, 0.04, 0.04]}
      - {name: lemon 2, colour: yellow, shape: cylinder, size: [0.065, 0.065, 0.065]}
      - {name: carrot, colour: orange, shape: box, size: [0.025, 0.11, 0.025]}
      - {name: onion, colour: purple, shape: cylinder, size: [0.06, 0.06, 0.055], place: large bowl}
      - {name: milk carton, colour: white, shape: box, size: [0.06, 0.06, 0.15]}
      - {name: cheese, colour: yellow, shape: box, size: [0.07, 0.05, 0.03]}
      - {name: cereal box, colour: blue, shape: box, size: [0.05, 0.13, 0.19]}
      - {name: jam jar, colour: red, shape: cylinder, size: [0.06, 0.06, 0.08]}
    wordings:
      - {kind: plain, say: "milk + cheese -> fridge", goal: [milk carton in fridge, cheese in fridge]}
      - {kind: plain, say: "Just got back from the shops! Lemons in the large bowl, please.", goal: [lemon in large bowl, lemon 2 in large bowl]}
      - {kind: plain, say: "Pack the cereal box into the bag.", goal: [cereal box in bag]}
      - {kind: plain, say: "jam jar in the fridge and make sure the door's shut after", goal: [jam jar in fridge, fridge closed]}
      - {kind: plain, say: "Any chance you could get the fridge open?", goal: [fridge open]}
      - {kind: relation, say: "Leave the milk carton next to the fridge for now.", goal: [milk carton next to fridge]}
      - {kind: relation, say: "balance the cheese on the jam jar", goal: [cheese on jam jar]}
      - {kind: relation, say: "Carrot to the right of the milk, and the onion in front of the small bowl.", goal: [carrot right of milk carton, onion in front of small bowl]}
      - {kind: relation, say: "Could you push the jam jar round behind the bag?", goal: [jam jar behind bag by pushing]}
      - {kind: meaning, say: "Dairy goes in the refrigerator.", goal: [milk carton in fridge, cheese in fridge]}
      - {kind: meaning, say: "veggies in the bag", goal: [carrot in bag, onion in bag]}
      - {kind: meaning, say: "Put the citrus in the big bowl.", goal: [lemon in large bowl, lemon 2 in large bowl]}
      - {kind: meaning, say: "Pack something to drink in the bag for me.", goal: [milk carton in bag]}
      - {kind: meaning, say: "The preserves need to go in the fridge.", goal: [jam jar in fridge]}
      - {kind: choice, say: "I only need one lemon in the bag. Take your pick.", goal: [lemon in bag], also: [[lemon 2 in bag]]}
      - {kind: choice, say: "put the cheese in either bowl", goal: [cheese in small bowl], also: [[cheese in large bowl]]}
      - {kind: choice, say: "Put a vegetable in the fridge, whichever you like.", goal: [carrot in fridge], also: [[onion in fridge]]}
      - {kind: description, say: "The bigger lemon goes in the bag.", goal: [lemon 2 in bag]}
      - {kind: description, say: "Put the carrot in the bowl that has the onion in it.", goal: [carrot in large bowl]}
      - {kind: description, say: "lemon next to the cheese into the empty bowl", goal: [lemon in small bowl]}
      - {kind: description, say: "There's something right behind the cereal box. Put that in the fridge.", goal: [milk carton in fridge]}
      - {kind: negation, say: "Put the yellow things in the bag, other than the cheese.", goal: [lemon in bag, lemon 2 in bag]}
      - {kind: negation, say: "Put the cereal away. It mustn't go in the fridge.", goal: [cereal box in cupboard, cereal box not in fridge]}
      - {kind: negation, say: "cheese in a bowl, but not the small one", goal: [cheese in large bowl], also: [[cheese in large bowl, cheese not in small bowl]]}
      - {kind: negation, say: "Instead of the milk, put the jam in the bag.", goal: [jam jar in bag]}
      - {kind: condition, say: "If we've got three lemons, put one in the bag.", goal: []}
      - {kind: condition, say: "Is the milk still out? If so, put it in the fridge.", goal: [milk carton in fridge]}
      - {kind: condition, say: "carrot in the fridge if it's open, else in the bag", goal: [carrot in bag]}
      - {kind: condition, say: "Put the cheese in the fridge, and the butter too if there is any.", goal: [cheese in fridge], also: [[cheese in fridge, butter else nothing in fridge]]}
      - {kind: order, say: "Pack the bag: jam jar first, cereal box second, carrot last.", goal: [jam jar in bag, cereal box in bag after jam jar, carrot in bag after cereal box]}
      - {kind: order, say: "Put the cheese in the fridge, but not until you've put the milk in.", goal: [milk carton in fridge, cheese in fridge after milk carton]}
      - {kind: correction, say: "Put the onion in the fridge, no, hang on, the bag.", goal: [onion in bag]}
      - {kind: correction, say: "carrot in the small bowl, sorry, *large", goal: [carrot in large bowl]}
      - {kind: manner, say: "Put the jam jar in the bag nice and gently.", goal: [jam jar in bag gently]}
      - {kind: manner, say: "milk in the fridge, keep a good hold so it doesn't slip", goal: [milk carton in fridge firmly]}
      - {kind: manner, say: "First put the cereal box in the bag, then gently add the jam jar.", goal: [cereal box in bag, jam jar in bag gently after cereal box]}
      - {kind: follow-up, after: ["Put the milk carton in the fridge."], say: "how about the cheese too?", goal: [cheese in fridge]}
      - {kind: follow-up, after: ["Put the carrot in the bowl."], say: "the large one", goal: [carrot in large bowl]}
      - {kind: typo, say: "put the chese in the frige", goal: [cheese in fridge]}
      - {kind: ambiguous, say: "Put the cheese in the bowl.", goal: refuse}
      - {kind: ambiguous, say: "the lemon goes in the bag", goal: refuse}
      - {kind: impossible, say: "The cereal box lives on top of the fridge, put it up there.", goal: refuse}
      - {kind: impossible, say: "Put the onion in the small bowl, finely chopped.", goal: refuse}
      - {kind: impossible, say: "squeeze the big lemon into the small bowl", goal: refuse}
      - {kind: impossible, say: "Tip some cereal into the large bowl.", goal: refuse}
      - {kind: impossible, say: "Put the lime in the bag.", goal: refuse}
      - {kind: impossible, say: "Put the cheese in the fridge at 6pm.", goal: refuse}
      - {kind: impossible, say: "Put the carrot in the bag after peeling it.", goal: refuse}
      - {kind: impossible, say: "Take the lid off the jam jar and put it in the small bowl.", goal: refuse}
      - {kind: impossible, say: "milk in the fridge and remind me to buy more", goal: refuse}
